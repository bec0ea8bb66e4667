#pragma once

#include <map>
#include <set>

#include "sim/results/backlogs.hpp"

namespace brokersim {

/// How fast a backlog grows.
struct Growth {
  double per_second = 0;
  /// Whether a resource alarm that the queues raised held the publishers back meanwhile.
  bool met_alarm = false;
};

/// By the index of a place in `Backlogs`.
using Growths = std::map<std::size_t, Growth>;

/// Runs a scenario again with its load kept up, for as long as it takes to tell which backlogs keep growing.
class Probe {
 public:
  /// The world has run, with these backlogs. The loads are the indexes of the publishers to keep up from `moment` on.
  /// A probe that `is_brief` finds only what is clear after a few messages.
  Probe(World& world, const Backlogs& backlogs, Time moment, const std::set<std::size_t>& loads, bool is_brief);

  /// `doubts` are the places that it must run long enough to judge. If the system `is_filling`, as when a delay queue
  /// has yet to release its first message, any place may prove to be overloaded.
  [[nodiscard]] Growths run(std::set<std::size_t> doubts, bool is_filling, const Progress& progress);

 private:
  void keep_up(const std::set<std::size_t>& loads);
  void keep_recurring_faults();
  /// In seconds, how long the doubtful places need for so many more messages.
  [[nodiscard]] double time_for(double arrivals, const std::set<std::size_t>& doubts) const;

  World& world_;
  const Backlogs& backlogs_;
  Time moment_;
  bool is_brief_;
  Scenario scenario_;
  /// When the faults that do not recur are over, and the clients back at work.
  Time healed_;
  double messages_per_second_ = 0;
  /// In seconds from then: the least that has several bursts and strikes, and the most that is worth the wait.
  double shortest_;
  double longest_ = 0;
};

/// For how long after a fault a backlog may still grow, while TCP backs off, a leader is elected and clients reconnect.
Time recovery_from(Time downtime, const Scenario& scenario);

}  // namespace brokersim
