#pragma once

#include <array>

#include "sim/engine/deadline.hpp"
#include "sim/scenario/broker_spec.hpp"
#include "sim/world/ledger/bookkeeper.hpp"

namespace brokersim {

/// The memory and disk alarms, which a fault or the backlog raises. An alarm on any node holds for the whole cluster.
class ResourceAlarms : Pinned {
 public:
  ResourceAlarms(Engine& engine, const BrokerSpec& spec, const Bookkeeper& bookkeeper, Callback on_cleared);

  [[nodiscard]] bool is_on() const { return is_on_; }
  [[nodiscard]] bool is_raised_by_backlog() const { return gauges_[0].is_over || gauges_[1].is_over; }
  /// The time of the next check of the backlog, if that check would raise or clear an alarm.
  [[nodiscard]] Time next_change() const;
  [[nodiscard]] std::uint64_t times_raised() const { return times_raised_; }
  [[nodiscard]] Time time_on() const { return time_on_ + (is_on_ ? engine_.now() - raised_at_ : 0); }

  void inject(Time until);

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
  Callback on_cleared_;
  std::array<Gauge, 2> gauges_;
  Timer look_timer_;
  Deadline injected_;
  bool is_on_ = false;
  std::uint64_t times_raised_ = 0;
  Time raised_at_ = 0;
  Time time_on_ = 0;
};

}  // namespace brokersim
