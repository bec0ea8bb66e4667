#pragma once

#include "sim/output/json.hpp"
#include "sim/scenario/scenario.hpp"

namespace brokersim {

/// Checks `expect` against a result: {passed, checks}, with `passed` null if the scenario expects nothing.
/// Throws InputError for a path that no result of this scenario has.
Json check_expectations(const Scenario& scenario, const Json& result);

/// The single value at its path. Throws InputError, whose message starts with `prefix`.
Json value_at(const Expectation& expectation, const Json& result, const std::string& prefix);

/// Only `expect: {lost: 0}`, for judging a scenario that expects nothing.
const Scenario& nothing_lost();

}  // namespace brokersim
