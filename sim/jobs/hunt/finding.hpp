#pragma once

#include "sim/jobs/hunt/stage.hpp"

namespace brokersim::hunt {

/// A family of breaches, with the smallest trial that shows one.
struct Finding {
  Breach breach;
  Trial trial;
  /// The publishers that the trial needs, by their indexes in the scenario.
  std::set<std::size_t> publishers;
  /// Whether the finding's scenario keeps the clients that the trial does not need, with nothing to publish.
  bool keeps_all_clients = true;
  /// The expectations of the finding's scenario.
  std::vector<Expectation> expectations;
  std::uint64_t messages = 0;
  bool is_shrunk = false;
};

/// The scenario that the user wrote, changed to show the finding.
Source source_of(const Finding& finding, const System& system, const Source& source);

/// Shrinks what was found on the stage, and replays it from the finding's scenario, which has all the queues and
/// consumers that a slice may have left out. Gives nothing if the breach does not happen there.
std::optional<Finding> shrunk_and_replayed(Finding finding, const Stage& stage, const Source& source,
                                           const Progress& beat);

}  // namespace brokersim::hunt
