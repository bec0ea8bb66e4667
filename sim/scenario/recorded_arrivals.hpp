#pragma once

#include <string>
#include <vector>

#include "core/support/time.hpp"

namespace brokersim {

/// The times in a file of arrivals, in order. Throws InputError.
std::vector<Time> read_recorded_arrivals(const std::string& text, const std::string& file);

}  // namespace brokersim
