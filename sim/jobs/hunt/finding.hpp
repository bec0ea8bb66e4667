#pragma once

#include "sim/jobs/hunt/stage.hpp"

namespace brokersim::hunt {

/// A family of breaches, with the smallest trial that shows one.
struct Finding {
  Breach breach;
  Trial trial;
  /// The publishers that the trial needs, by their places in the scenario.
  std::set<std::size_t> publishers;
  /// Whether its scenario keeps the clients that it does not need, with nothing to publish.
  bool keeps_all_clients = true;
  /// Those that its scenario has.
  std::vector<Expectation> expectations;
  std::uint64_t messages = 0;
  bool is_shrunk = false;
};

/// The scenario that the user wrote, changed to show the finding.
Source source_of(const Finding& finding, const System& system, const Source& source);

/// Shrinks what was found on the stage, and replays it from its scenario, which has all the queues and consumers that a
/// slice may have left out. Nothing if it does not happen there.
std::optional<Finding> shrunk_and_replayed(Finding finding, const Stage& stage, const Source& source,
                                           const Progress& beat);

}  // namespace brokersim::hunt
