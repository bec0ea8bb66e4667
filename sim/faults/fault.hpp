#pragma once

#include <memory>
#include <vector>

#include "sim/clients/consumer.hpp"

namespace brokersim {

/// When a fault strikes. Each has its own random stream, so that adding or changing another leaves it as it is.
class FaultSchedule {
 public:
  FaultSchedule(const Scenario& scenario, std::size_t index);

  /// `never` once there are no more.
  [[nodiscard]] Time next() const { return next_; }
  [[nodiscard]] Time next_downtime() const { return spec_.downtime.draw(dice_.with("for").with(struck_)); }
  void advance();

 private:
  [[nodiscard]] Time gap() const { return std::max<Time>(1, spec_.every->draw(dice_.with("every").with(struck_))); }
  void check_bounds();

  const FaultSpec& spec_;
  Dice dice_;
  Time until_;
  std::uint64_t struck_ = 0;
  Time next_;
};

/// One entry of a scenario's faults, and what came of it.
class Fault : Pinned {
 public:
  struct Strike {
    Time at;
    Time downtime;
  };

  Fault(BrokerNode& node, std::size_t index, const std::vector<Client*>& clients,
        const std::vector<std::unique_ptr<Consumer>>& consumers);

  [[nodiscard]] const FaultSpec& spec() const { return spec_; }
  /// Whether it will strike again before the run's time is up.
  [[nodiscard]] bool is_pending() const { return timer_.is_set(); }
  [[nodiscard]] std::uint64_t fired() const { return fired_; }
  /// The first thousand.
  [[nodiscard]] const std::vector<Strike>& strikes() const { return strikes_; }
  [[nodiscard]] const Exposure& caught() const { return caught_; }

 private:
  void schedule();
  void strike();

  BrokerNode& node_;
  const FaultSpec& spec_;
  FaultSchedule schedule_;
  std::vector<Client*> clients_;
  std::vector<Consumer*> consumers_;
  std::uint64_t fired_ = 0;
  std::vector<Strike> strikes_;
  Exposure caught_;
  Timer timer_;
};

}  // namespace brokersim
