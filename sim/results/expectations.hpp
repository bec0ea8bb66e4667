#pragma once

#include "sim/formats/output/json.hpp"
#include "sim/results/result.hpp"
#include "sim/scenario/scenario.hpp"

/// The checks that a scenario's `expect` writes down. verdict.hpp has what a run must meet besides.
namespace brokersim {

/// One check for each expectation, in their order. Throws InputError for a path that no result of this scenario has.
Json check_written(const Scenario& scenario, const Json& result);
/// The least that its scenario's `expect` can be checked on. Throws as `check_written` does.
Detail detail_for_expectations(World& world);

/// With a bare name as `messages.NAME`.
Path full_path(const Path& path, const Json& result);
/// The single value at its path. Throws InputError, whose message starts with `prefix`.
Json value_at(const Expectation& expectation, const Json& result, const std::string& prefix);
/// Whether this is a number above the expectation's value or its `max`.
bool is_exceeded(const Expectation& expectation, const Json& actual);

}  // namespace brokersim
