#pragma once

#include "sim/results/backlogs.hpp"

/// What the samples of one backlog say. Most tests go by the lowest backlog within a stretch, which bursts and short
/// outages do not move.
namespace brokersim::trend {

using Levels = std::span<const Backlogs::Level>;

/// After so many arrivals, a queue at 97% of its capacity has all but surely been empty again.
inline constexpr double telling_arrivals = 40'000;

double arrivals_in(Levels levels);
/// The last backlog less the first.
double rise_in(Levels levels);
/// Whether one backlog is larger than another by more than the usual noise.
bool is_above(double backlog, double earlier);

/// Whether the backlog rises throughout, and by more than random arrivals and handler times could explain.
bool clearly_grows(Levels levels);
/// Whether the backlog soon leaves its first level behind for good, and goes on rising. If the place `spills`, a limit
/// or a TTL may have stopped the rise, and it is enough that the backlog does not fall.
bool keeps_growing(Levels levels, bool spills);
/// Whether an earlier backlog is still being worked off after the first quarter.
bool is_draining(Levels levels);
/// Whether the samples leave room for an overload. A very busy place can have one and end a short run with no backlog.
bool may_grow(Levels levels);
/// Whether the place was idle often enough, over enough messages, to rule an overload out.
bool has_room(Levels levels);
/// What came to a queue in the second half of its levels, and what it dead-lettered then for its length or its TTL.
struct Shedding {
  std::uint64_t arrivals = 0;
  std::uint64_t shed = 0;
};
/// Nothing, unless the queue is nearly always full and sheds 5% or more.
std::optional<Shedding> shedding_in(Levels levels);

}  // namespace brokersim::trend
