#pragma once

#include <string>

#include "sim/output/json.hpp"

namespace brokersim {

/// A result or a comparison, for a person.
std::string summarize(const Json& result);

/// One sentence: what became of the messages of a result.
std::string verdict_of(const Json& result);

}  // namespace brokersim
