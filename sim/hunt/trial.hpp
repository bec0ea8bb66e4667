#pragma once

#include <numeric>
#include <vector>

#include "sim/scenario/scenario.hpp"

namespace brokersim::hunt {

/// All that a hunt changes in a scenario.
struct Trial {
  /// Each strikes once, at a fixed time.
  std::vector<FaultSpec> faults;
  /// Of each publisher.
  std::vector<std::uint64_t> counts;
  Time duration = 0;

  [[nodiscard]] std::uint64_t messages() const {
    return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
  }
};

/// The scenario that runs the trial.
Scenario scenario_for(Scenario base, const Trial& trial);

/// The same as a document. `written` is what `source` says, and `expectations` replace its own.
Source source_for(Source source, const Scenario& written, const Trial& trial,
                  const std::vector<Expectation>& expectations);

/// As a scenario lists them.
Node faults_node(const std::vector<FaultSpec>& faults);

/// Exact, in the largest unit that divides it.
std::string time_text(Time time);

}  // namespace brokersim::hunt
