#pragma once

#include <memory>
#include <vector>

#include "core/broker.hpp"
#include "sim/engine/deadline.hpp"

namespace brokersim {

/// Runs a broker's alarms on the engine.
class AlarmClock {
 public:
  AlarmClock(Engine& engine, core::Broker& broker) : engine_(engine), broker_(broker) {}

  void schedule(core::Alarm& alarm) {
    if (alarm.id() >= bells_.size()) {
      bells_.resize(alarm.id() + 1);
    }
    std::unique_ptr<Bell>& bell = bells_[alarm.id()];
    if (!bell) {
      bell = std::make_unique<Bell>(*this, alarm);
    }
    bell->deadline.set(alarm.due(), alarm.urgency() == core::Alarm::Urgency::housekeeping);
  }

 private:
  struct Bell {
    Bell(AlarmClock& owner, core::Alarm& target)
        : clock(owner), alarm(target), deadline(owner.engine_, Callback::to<&Bell::ring>(this)) {}

    void ring() const { clock.broker_.ring(clock.engine_.now(), alarm); }

    AlarmClock& clock;
    core::Alarm& alarm;
    Deadline deadline;
  };

  Engine& engine_;
  core::Broker& broker_;
  std::vector<std::unique_ptr<Bell>> bells_;
};

}  // namespace brokersim
