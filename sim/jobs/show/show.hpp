#pragma once

#include <string>

#include "sim/formats/output/json.hpp"
#include "sim/scenario/source.hpp"

namespace brokersim {

/// Every effective value of a scenario with its origin, as `show --json` prints it. Throws InputError.
Json show(const Source& source);

/// Puts the result of `show` into text for a person.
std::string listing_of(const Json& shown);

}  // namespace brokersim
