#pragma once

#include <string>

#include "sim/output/json.hpp"

namespace brokersim {

/// The result of a run, for a person.
std::string summarize(const Json& result);

/// One sentence: what became of the messages of a result.
std::string verdict_of(const Json& result);
/// For a result that met its expectations, with a warning if that was for want of a fault.
std::string success_of(const Json& result);

}  // namespace brokersim
