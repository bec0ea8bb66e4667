#pragma once

#include <string>

#include "sim/formats/output/json.hpp"

namespace brokersim::hunt {

/// Puts the JSON description of a hunt into text for a person.
std::string account_of(const Json& document);

}  // namespace brokersim::hunt
