#pragma once

#include <span>

#include "sim/world/world.hpp"

namespace brokersim {

/// Samples every place in a world where work can pile up. Sampling adds no cost for each message.
class Backlogs : Pinned {
 public:
  struct Level {
    /// The messages that wait their turn. It is 0 where nobody is there to take them, since speed is then not at fault.
    std::uint64_t backlog = 0;
    /// How many messages have come so far.
    std::uint64_t arrivals = 0;
    /// False if the backlog is only messages in flight.
    bool is_waiting = false;
    /// Whether a queue's consumers have no free worker.
    bool is_busy = false;
    /// How many messages a queue has dead-lettered so far for its length or a TTL.
    std::uint64_t shed = 0;
  };

  /// A queue with the first of its consumers, a publisher with a rate, or a downstream with a capacity.
  struct Place {
    const Feed* feed = nullptr;
    const Publisher* publisher = nullptr;
    const Downstream* downstream = nullptr;
    /// There is one level for each sample.
    std::vector<Level> levels{};
  };

  /// Construct this before the world runs. It samples at `first`, and from then on about 48 times within `span`, or
  /// within the time since `first` once that is longer.
  Backlogs(World& world, Time first, Time span);

  [[nodiscard]] const std::vector<Time>& times() const { return times_; }
  /// Every world of one scenario has the same places.
  [[nodiscard]] const std::vector<Place>& places() const { return places_; }
  /// For each publisher, the number of samples taken while it still had messages to produce.
  [[nodiscard]] const std::vector<std::size_t>& looks_under_load() const { return looks_under_load_; }

  /// The levels from `from` to `to`, both included.
  [[nodiscard]] std::span<const Level> between(const Place& place, Time from, Time to) const;
  /// Whether some place is working off an earlier backlog in this stretch. If that must be `decisive`, the places
  /// together must not be growing either.
  [[nodiscard]] bool is_catching_up(Time from, Time to, bool decisive = false) const;
  /// Whether more messages were under way at the last sample than half-way, so that no steady state was reached.
  [[nodiscard]] bool is_filling() const;

 private:
  void look();

  World& world_;
  Time first_;
  Time span_;
  std::vector<Time> times_;
  /// For each sample, the copies in queues that have a consumer or lead on to others.
  std::vector<std::uint64_t> under_way_;
  std::vector<Place> places_;
  std::vector<std::size_t> looks_under_load_;
  /// For each feed, the place of its queue.
  std::vector<std::size_t> place_of_;
  /// The queues without a consumer that a message can leave for another, by a dead-letter exchange or after a delay.
  std::vector<const core::Queue*> delays_;
  Timer timer_;
};

}  // namespace brokersim
