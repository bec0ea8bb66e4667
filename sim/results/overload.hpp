#pragma once

#include "sim/results/objection.hpp"
#include "sim/results/probe.hpp"
#include "sim/results/trend.hpp"

namespace brokersim {

/// Tells a backlog that keeps growing from one that comes and goes.
///
/// A short run cannot always show which it is: at 90% of capacity, chance makes backlogs as large as a minute of 10%
/// overload does. In doubt, a probe runs the scenario again with the load kept up, until chance no longer matters.
class OverloadWatch {
 public:
  /// Construct this before the world runs. `Judging` explains `load_must_be_sustained`.
  OverloadWatch(World& world, bool load_must_be_sustained);

  /// Call this after the world has run. The fastest growth comes first. A run that `has_failed` already is not worth
  /// the longest probe. `Judging` explains `load_has_room`.
  [[nodiscard]] Objections judge(bool has_failed, bool load_has_room, const Progress& progress);

 private:
  /// The moments to judge: the last sample under each load with a rate, and the end of a run that was cut off.
  [[nodiscard]] std::set<Time> moments() const;
  [[nodiscard]] bool counts(const Backlogs::Place& place, Time moment) const;
  [[nodiscard]] bool was_disturbed(Time from, Time to) const;
  /// The publishers with a rate whose load at this moment could be kept up indefinitely.
  [[nodiscard]] std::set<std::size_t> steady_loads_at(Time moment) const;
  /// Gives the places that the samples up to this moment neither clear nor show to be overloaded.
  std::set<std::size_t> examine(Time moment, bool can_probe);

  World& world_;
  bool load_must_be_sustained_;
  Backlogs backlogs_;
  Growths growths_;
  /// By the index of each queue's place that stays short only by dead-lettering.
  std::map<std::size_t, trend::Shedding> shedding_;
};

}  // namespace brokersim
