#pragma once

#include <optional>
#include <vector>

#include "sim/world/ledger/timeline.hpp"

namespace brokersim {

/// A run cut into short intervals where something happens, and long ones in the waits between. A wait in which nothing
/// happens is one interval, and a wait with a trickle of messages is several.
struct CloseUp {
  Time interval;
  /// The end of each interval. The first interval starts at 0, and the last ends with the run.
  std::vector<Time> ends;
  /// The indexes of the long intervals.
  std::vector<std::size_t> waits;
};

/// A run has a close-up only if a few waits take up most of it.
std::optional<CloseUp> close_up_of(const Timeline& timeline, Time length);

}  // namespace brokersim
