#pragma once

#include "sim/output/json.hpp"
#include "sim/scenario/scenario.hpp"

namespace brokersim {

/// Checks `expect` against a result: {passed, checks}, with `passed` null if the scenario expects nothing.
/// Throws InputError for a path that no result of this scenario has.
Json check_expectations(const Scenario& scenario, const Json& result);

}  // namespace brokersim
