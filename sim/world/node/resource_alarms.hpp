#pragma once

#include <array>
#include <bitset>

#include "sim/engine/deadline.hpp"
#include "sim/world/ledger/bookkeeper.hpp"
#include "sim/world/node/footprint.hpp"

namespace brokersim {

enum class Resource : std::uint8_t { memory, disk };

/// The memory and disk alarms, which a fault or the backlog raises. A node blocks its publishers for its own alarm,
/// and for that of any node that it has not given up.
class ResourceAlarms : Pinned {
 public:
  /// A time in which some alarm was on, and what began it.
  struct Period {
    Time start;
    Time end;
    /// Empty for a fault.
    std::optional<Resource> resource;
    core::NodeId node;
    /// The messages in all queues at the start.
    std::int64_t depth;
  };

  ResourceAlarms(Engine& engine, const BrokerSpec& spec, const Bookkeeper& bookkeeper, Callback on_cleared);

  [[nodiscard]] bool blocks(core::NodeId node) const { return is_on_ && (is_backlog_over_ || known_.at(node).any()); }
  [[nodiscard]] bool is_raised_by_backlog() const;
  /// The time of the next check of the backlog, if that check could raise or clear an alarm.
  [[nodiscard]] Time next_change() const;
  [[nodiscard]] std::uint64_t times_raised() const { return times_raised_; }
  [[nodiscard]] Time time_on() const { return time_on_ + (is_on_ ? engine_.now() - raised_at_ : 0); }
  /// The first 1,000. One that is not over ends `never`.
  [[nodiscard]] const std::vector<Period>& periods() const { return periods_; }
  /// Empty unless the scenario gives memory, disk or their limits.
  [[nodiscard]] const std::optional<Footprint>& footprint() const { return footprint_; }

  void observe(const core::Observation& observation) {
    if (footprint_) [[unlikely]] {
      footprint_->observe(observation);
    }
  }
  /// Counts a message that is in its queue before the run.
  void found_in(const core::Queue& queue, const core::Message& message);
  void inject(core::NodeId node, Time until);
  /// A node's alarm ends with the node.
  void on_stopped(core::NodeId node);
  void on_started(core::NodeId node);
  void set_partition(const core::Partition& partition);

 private:
  using Nodes = std::bitset<core::most_nodes>;

  /// Watches one resource: the backlog of the whole cluster against a `watermark`, or else each node's use.
  struct Gauge {
    Resource resource;
    std::optional<Watermark> watermark;
    /// The bytes that a node may use; infinite if that is not known.
    double limit = 0;
    Time next_look = 0;
    Nodes over{};
  };

  [[nodiscard]] Nodes reads_over(const Gauge& gauge, const Footprint::Uses& uses) const;
  [[nodiscard]] Time interval_of(const Gauge& gauge, const Footprint::Uses& uses) const;
  [[nodiscard]] Period new_period() const;
  void look_soon();
  void look();
  void update();

  Engine& engine_;
  const Bookkeeper& bookkeeper_;
  /// Called whenever an alarm may have ended for some node.
  Callback on_cleared_;
  core::NodeId nodes_;
  std::optional<Footprint> footprint_;
  std::vector<Gauge> gauges_;
  Timer look_timer_;
  Deadline end_timer_;
  core::Partition partition_;
  Nodes stopped_;
  std::array<Time, core::most_nodes> injected_until_{};
  /// For each node, the nodes that it believes to have an alarm.
  std::array<Nodes, core::most_nodes> known_{};
  /// A gauge of the whole cluster is over its watermark.
  bool is_backlog_over_ = false;
  bool is_on_ = false;
  std::uint64_t times_raised_ = 0;
  Time raised_at_ = 0;
  Time time_on_ = 0;
  std::vector<Period> periods_;
};

}  // namespace brokersim
