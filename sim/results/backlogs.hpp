#pragma once

#include <span>

#include "sim/world/world.hpp"

namespace brokersim {

/// Looks now and then at every place in a world where work can pile up. It costs no time for each message.
class Backlogs : Pinned {
 public:
  struct Level {
    /// Messages that wait their turn. 0 where nobody is there to take them, as that is no matter of speed.
    std::uint64_t backlog = 0;
    /// How many have come so far.
    std::uint64_t arrivals = 0;
    /// False if the backlog is only what is under way.
    bool is_waiting = false;
  };

  /// A queue with the first of its consumers, a publisher with a rate, or a downstream with a capacity.
  struct Place {
    const Consumer* consumer = nullptr;
    const Publisher* publisher = nullptr;
    const Downstream* downstream = nullptr;
    /// One for each look.
    std::vector<Level> levels{};
  };

  /// Before the world runs. It looks at `first`, and from then on about 48 times within `span`, or within the time
  /// since `first` once that is longer.
  Backlogs(World& world, Time first, Time span);

  [[nodiscard]] const std::vector<Time>& times() const { return times_; }
  /// The same for any world of one scenario.
  [[nodiscard]] const std::vector<Place>& places() const { return places_; }
  /// For each publisher, at how many of the first looks it had not yet produced all.
  [[nodiscard]] const std::vector<std::size_t>& looks_under_load() const { return looks_under_load_; }

  /// The levels from `from` to `to`, both included.
  [[nodiscard]] std::span<const Level> between(const Place& place, Time from, Time to) const;

 private:
  void look();

  World& world_;
  Time first_;
  Time span_;
  std::vector<Time> times_;
  std::vector<Place> places_;
  std::vector<std::size_t> looks_under_load_;
  /// For each consumer, the place of its queue.
  std::vector<std::size_t> place_of_;
  Timer timer_;
};

}  // namespace brokersim
