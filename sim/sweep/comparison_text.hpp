#pragma once

#include <string>

#include "sim/output/json.hpp"

namespace brokersim {

/// A comparison, for a person.
std::string summarize_comparison(const Json& comparison);

}  // namespace brokersim
