#pragma once

#include <array>
#include <bitset>

#include "sim/engine/deadline.hpp"
#include "sim/scenario/broker_spec.hpp"
#include "sim/world/ledger/bookkeeper.hpp"

namespace brokersim {

/// The memory and disk alarms, which a fault or the backlog raises. A node blocks its publishers for its own alarm,
/// and for that of any node that it has not given up.
class ResourceAlarms : Pinned {
 public:
  ResourceAlarms(Engine& engine, const BrokerSpec& spec, const Bookkeeper& bookkeeper, Callback on_cleared);

  [[nodiscard]] bool blocks(core::NodeId node) const {
    return is_on_ && (is_raised_by_backlog() || known_.at(node).any());
  }
  [[nodiscard]] bool is_raised_by_backlog() const { return gauges_[0].is_over || gauges_[1].is_over; }
  /// The time of the next check of the backlog, if that check would raise or clear an alarm.
  [[nodiscard]] Time next_change() const;
  [[nodiscard]] std::uint64_t times_raised() const { return times_raised_; }
  [[nodiscard]] Time time_on() const { return time_on_ + (is_on_ ? engine_.now() - raised_at_ : 0); }

  void inject(core::NodeId node, Time until);
  /// A node's alarm ends with the node.
  void on_stopped(core::NodeId node);
  void set_partition(const core::Partition& partition);

 private:
  struct Gauge {
    std::optional<Watermark> watermark;
    Time interval;
    Time next_look = 0;
    bool is_over = false;
  };

  [[nodiscard]] bool reads_over(const Gauge& gauge) const;
  void look();
  void update();

  Engine& engine_;
  const Bookkeeper& bookkeeper_;
  /// Called whenever an alarm may have ended for some node.
  Callback on_cleared_;
  core::NodeId nodes_;
  std::array<Gauge, 2> gauges_;
  Timer look_timer_;
  Deadline end_timer_;
  core::Partition partition_;
  std::array<Time, core::most_nodes> injected_until_{};
  /// For each node, the nodes that it believes to have an injected alarm.
  std::array<std::bitset<core::most_nodes>, core::most_nodes> known_{};
  bool is_on_ = false;
  std::uint64_t times_raised_ = 0;
  Time raised_at_ = 0;
  Time time_on_ = 0;
};

}  // namespace brokersim
