#pragma once

#include <nlohmann/json.hpp>

#include "sim/formats/output/json.hpp"
#include "sim/jobs/serve/launch.hpp"
#include "sim/jobs/test/venue.hpp"

namespace brokersim::test {

struct Options {
  TraceSink* trace = nullptr;
  /// Called many times a second. It may throw to end the run.
  Progress progress{};
  /// The names or marks of further messages whose stories are wanted.
  std::vector<std::string> explained{};
  /// If this is set, Python programs run a second time under a debugger, which stops at the calls in the first story
  /// and at `breakpoint()`. It gets each line that they print then.
  std::function<void(const std::string&)> debug{};
  bool wants_plots = true;
};

struct Tested {
  /// What `test --json` prints: the result of a run, with `programs` and `stories`.
  Json result;
  /// The last lines of each program that may be at fault. They may hold anything, so they are no part of the result.
  std::string output;
  /// The calls in the first story.
  std::vector<CodeLine> code{};
};

using serve::ProgramError;

/// Starts the scenario's programs, strikes its faults, and judges the run. Python programs come from the `nurseries`.
/// Throws InputError.
Tested run_programs(const Scenario& scenario, std::deque<guest::Nursery>& nurseries, const Options& options);
Tested run_programs(const Scenario& scenario, const guest::Interpreter& python, const Options& options);

/// The summary of the result, and its first story.
std::string account_of(const Json& result);

}  // namespace brokersim::test
