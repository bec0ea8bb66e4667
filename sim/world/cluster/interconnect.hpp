#pragma once

#include <deque>

#include "core/partition.hpp"
#include "sim/world/node/machine.hpp"

namespace brokersim {

/// The connections between nodes. One that goes silent stalls for longer than the fault lasts, because TCP backs off,
/// and is given up if that takes longer than `net_ticktime`.
class Interconnect {
 public:
  Interconnect(const std::deque<Machine>& machines, Time net_ticktime, Dice dice)
      : machines_(machines), net_ticktime_(net_ticktime), dice_(dice) {}

  /// Brings the partition up to date with what faults have done to the machines.
  void update(Time now);
  [[nodiscard]] const core::Partition& partition() const { return partition_; }
  /// Whether the two nodes have given each other up although both have been running all along.
  [[nodiscard]] bool has_split(core::NodeId one, core::NodeId other) const {
    return partition_.has_given_up(one, other) && !outages_.at(one, other).has_lost_an_end;
  }
  /// When `update` next has something to do, apart from the ends of faults.
  [[nodiscard]] Time next_change(Time now) const;
  /// When a call from one node to another that is cut off from it fails.
  [[nodiscard]] Time failure_of_call(core::NodeId from, core::NodeId to, Time made_at) const {
    return core::failure_after(made_at, outages_.at(from, to).gives_up_at);
  }

 private:
  struct Outage {
    Time since = never;
    Time gives_up_at = never;
    /// This is known once the fault is over.
    Time ends_at = never;
    bool drops_packets = false;
    /// A node has stopped meanwhile, and no longer knows the connection.
    bool has_lost_an_end = false;
  };

  void update(Time now, const Machine& one, const Machine& other);
  static void plan_end(Outage& outage, Time now);

  const std::deque<Machine>& machines_;
  Time net_ticktime_;
  Dice dice_;
  core::ByPair<Outage> outages_;
  core::Partition partition_;
};

}  // namespace brokersim
