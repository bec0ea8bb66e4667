#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "sim/world/faults/effect.hpp"
#include "sim/world/faults/schedule.hpp"

namespace brokersim {

/// One entry of a scenario's faults, and what came of it.
class Fault : Pinned {
 public:
  struct Strike {
    Time at;
    Time downtime;
  };

  Fault(Deployment& deployment, std::size_t index);

  [[nodiscard]] const FaultSpec& spec() const { return spec_; }
  /// Whether the fault will strike again before the run's time is up.
  [[nodiscard]] bool is_pending() const { return timer_.is_set(); }
  /// When the fault's latest strike is over.
  [[nodiscard]] Time over_at() const { return std::max(over_at_, effect_->lingers_until()); }
  [[nodiscard]] std::uint64_t fired() const { return fired_; }
  /// Only the first thousand strikes are kept.
  [[nodiscard]] const std::vector<Strike>& strikes() const { return strikes_; }
  [[nodiscard]] const Exposure& caught() const { return caught_; }
  /// The longest time from the end of a strike until the backlog was back at its earlier size. Empty if the backlog has
  /// not drained yet.
  [[nodiscard]] std::optional<Time> drain_time() const;

  /// With real programs, a fault waits for this, and its times count from now.
  void arm();
  /// Tells a fault with `when` of events on a program's connections.
  void count(const ProgramSpec& program, WireEvent event, std::uint64_t times);
  /// Called when the run is over. `has_drained` means that nothing was left to do.
  void finish(bool has_drained);

 private:
  void check_backlog();
  void schedule();
  void strike();

  Deployment& deployment_;
  Engine& engine_;
  const FaultSpec& spec_;
  FaultSchedule schedule_;
  std::unique_ptr<Effect> effect_;
  Time armed_at_ = never;
  std::uint64_t events_ = 0;
  std::uint64_t fired_ = 0;
  std::vector<Strike> strikes_;
  Exposure caught_;
  Time over_at_ = 0;
  /// The backlog before the strike, which is kept until the backlog has drained.
  std::optional<std::uint64_t> backlog_before_;
  Time longest_drain_ = 0;
  Timer timer_;
  Timer check_timer_;
};

}  // namespace brokersim
