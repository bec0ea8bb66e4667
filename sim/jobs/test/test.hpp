#pragma once

#include <nlohmann/json.hpp>

#include "sim/formats/output/json.hpp"
#include "sim/world/world.hpp"

namespace brokersim::test {

struct Options {
  TraceSink* trace = nullptr;
  /// Called many times a second. It may throw to end the run.
  Progress progress{};
  /// The names or marks of further messages whose stories are wanted.
  std::vector<std::string> explained{};
};

struct Tested {
  /// What `test --json` prints: the result of a run, with `programs` and `stories`.
  Json result;
  /// The last lines of each program that may be at fault. They may hold anything, so they are no part of the result.
  std::string output;
};

/// A program did not connect.
class ProgramError : public InputError {
 public:
  ProgramError(const std::string& message, std::string last_output)
      : InputError(message), output(std::move(last_output)) {}

  std::string output;
};

/// Starts the scenario's programs, strikes its faults, and judges the run. Throws InputError.
Tested run_programs(const Scenario& scenario, const Options& options);

/// The summary of the result, and its first story.
std::string account_of(const Json& result);

}  // namespace brokersim::test
