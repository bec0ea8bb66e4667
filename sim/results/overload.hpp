#pragma once

#include "sim/results/backlogs.hpp"
#include "sim/results/objection.hpp"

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
  /// the longest probe.
  [[nodiscard]] Objections judge(bool has_failed, const Progress& progress);

 private:
  /// The moments to judge: the last sample under each load with a rate, and the end of a run that was cut off.
  [[nodiscard]] std::set<Time> moments() const;
  [[nodiscard]] bool counts(const Backlogs::Place& place, Time moment) const;
  [[nodiscard]] bool was_disturbed(Time from, Time to) const;
  /// The publishers with a rate whose load at this moment could be kept up indefinitely.
  [[nodiscard]] std::set<std::size_t> steady_loads_at(Time moment) const;
  /// The scenario with these loads endless, and after this moment only the faults that recur for ever.
  [[nodiscard]] Scenario kept_up(Time moment, const std::set<std::size_t>& loads) const;
  /// When the faults that had struck by this moment and do not recur for ever are over, and the clients back at work.
  [[nodiscard]] Time healed_after(Time moment) const;
  /// `doubts` are the indexes of the places that the probe must run long enough to judge.
  void probe(Time moment, const std::set<std::size_t>& loads, std::set<std::size_t> doubts, const Progress& progress);

  World& world_;
  bool load_must_be_sustained_;
  bool has_failed_ = false;
  Backlogs backlogs_;
  /// By the index of each overloaded place, its growth in messages a second.
  std::map<std::size_t, double> growths_;
};

}  // namespace brokersim
