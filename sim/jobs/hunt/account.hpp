#pragma once

#include <string>

#include "sim/formats/output/json.hpp"

namespace brokersim::hunt {

/// A described hunt, for a person.
std::string account_of(const Json& document);

}  // namespace brokersim::hunt
