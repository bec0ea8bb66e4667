#pragma once

#include "sim/analysis/result.hpp"
#include "sim/output/json.hpp"
#include "sim/scenario/scenario.hpp"

namespace brokersim {

/// Checks `expect` against a result: {passed, checks}, with `passed` null if the scenario expects nothing.
/// Throws InputError for a path that no result of this scenario has.
Json check_expectations(const Scenario& scenario, const Json& result);

/// The least that its scenario's `expect` can be checked on. Throws as `check_expectations` does.
Detail detail_for_expectations(World& world);

/// The single value at its path. Throws InputError, whose message starts with `prefix`.
Json value_at(const Expectation& expectation, const Json& result, const std::string& prefix);

/// Only `expect: {lost: 0}`, for judging a scenario that expects nothing.
const Scenario& nothing_lost();

}  // namespace brokersim
