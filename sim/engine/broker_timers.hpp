#pragma once

#include <memory>
#include <vector>

#include "core/broker.hpp"
#include "sim/engine/deadline.hpp"

namespace brokersim {

/// Runs a broker's timers on the engine.
class BrokerTimers {
 public:
  BrokerTimers(Engine& engine, core::Broker& broker) : engine_(engine), broker_(broker) {}

  void schedule(core::BrokerTimer& timer) {
    if (timer.id() >= bells_.size()) {
      bells_.resize(timer.id() + 1);
    }
    std::unique_ptr<Bell>& bell = bells_[timer.id()];
    if (!bell) {
      bell = std::make_unique<Bell>(*this);
    }
    bell->timer = &timer;
    bell->deadline.set(timer.due(), timer.urgency() == core::BrokerTimer::Urgency::housekeeping);
  }

 private:
  struct Bell {
    explicit Bell(BrokerTimers& owner) : clock(owner), deadline(owner.engine_, Callback::to<&Bell::ring>(this)) {}

    void ring() const { clock.broker_.ring(clock.engine_.now(), *timer); }

    BrokerTimers& clock;
    core::BrokerTimer* timer = nullptr;
    Deadline deadline;
  };

  Engine& engine_;
  core::Broker& broker_;
  std::vector<std::unique_ptr<Bell>> bells_;
};

}  // namespace brokersim
