#pragma once

#include <optional>
#include <string>

#include "sim/world/world.hpp"

namespace brokersim::limit {

/// How a scenario's load compares with its capacity, at the place where that is worst.
struct SteadyLoad {
  /// The consumer or the publisher.
  std::string subject;
  /// The load as a share of the capacity.
  double utilisation = 0;
  /// Empty unless the load is too much, and `expect` does not accept that.
  std::string overload;
  /// Above this utilisation, chance decides whether a run shows a growing backlog.
  double margin = 1;
  bool is_random = false;
  /// The load fits with room to spare, and nothing that the measurement leaves out could change that.
  bool has_room = false;

  [[nodiscard]] bool is_marginal() const { return utilisation > margin; }
};

/// Runs the scenario without faults, with even arrivals and with each handler's mean time. That leaves chance nowhere
/// to hide a slight overload, and costs the same at any rate. Gives nothing if there is no steady load to measure,
/// or if planned changes alter the system.
std::optional<SteadyLoad> measure_steady_load(const Scenario& scenario, const Progress& progress);

/// About how many messages come from the backlogs, and from the publishers with a rate or a count.
double expected_messages(const Scenario& scenario);

}  // namespace brokersim::limit
