#pragma once

#include "sim/formats/output/json.hpp"
#include "sim/results/result.hpp"
#include "sim/scenario/scenario.hpp"

/// The checks that a scenario's `expect` writes down. verdict.hpp has what a run must meet besides.
namespace brokersim {

/// Gives one check for each expectation, in order. Throws InputError for a path that no result of this scenario has.
Json check_written(const Scenario& scenario, const Json& result);
/// The least detail that the scenario's `expect` can be checked on. Throws as `check_written` does.
Detail detail_for_expectations(World& world);

/// Expands a bare name to `messages.NAME`.
Path full_path(const Path& path, const Json& result);
/// The single value at the expectation's path. Throws InputError, whose message starts with `prefix`.
Json value_at(const Expectation& expectation, const Json& result, const std::string& prefix);
/// Whether `actual` is a number above the expectation's value or its `max`.
bool is_exceeded(const Expectation& expectation, const Json& actual);

}  // namespace brokersim
