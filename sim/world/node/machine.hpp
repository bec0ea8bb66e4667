#pragma once

#include "sim/scenario/fault_spec.hpp"
#include "sim/world/node/write_ahead_log.hpp"

namespace brokersim {

/// One node of the cluster, and what faults have done to it.
struct Machine : Pinned {
  Machine(core::NodeId node, Engine& engine, WriteAheadLog::Reader& reader, const Parameters& parameters,
          const Distribution& fsync, Dice dice)
      : id(node), log(engine, reader, node, disk, parameters, fsync, dice) {}

  /// When the node accepts connections again.
  [[nodiscard]] Time open_at() const { return std::max(down_until, silent_until); }
  [[nodiscard]] std::uint32_t side_at(Time now) const { return now < split_until ? side : 0; }
  /// Whether packets get through, if only to say that the other node is down.
  [[nodiscard]] bool hears(const Machine& other, Time now) const {
    return side_at(now) == other.side_at(now) && now >= std::max(silent_until, other.silent_until);
  }

  core::NodeId id;
  Disk disk;
  WriteAheadLog log;

  bool is_up = true;
  FaultKind stopped_by{};
  /// This is set while the node winds down for a clean stop.
  Time stops_at = never;
  Time stopped_at = 0;
  /// The earliest time at which other nodes clear away its transient queues; `never` if they have, or will not.
  Time cleared_from = never;
  Time down_until = 0;
  /// Until this time the node is frozen or without power, so nobody hears from it.
  Time silent_until = 0;
  /// Until this time the node hears only the nodes with the same `side`.
  Time split_until = 0;
  std::uint32_t side = 0;
};

}  // namespace brokersim
