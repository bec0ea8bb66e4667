#pragma once

#include <cstdint>

#include "core/runtime.hpp"
#include "core/support/callback.hpp"

namespace brokersim::core {

/// A timer that the host runs for the broker.
class BrokerTimer : Pinned {
 public:
  /// Whether the timer stands for pending work, or only for a routine check that need not keep a run going.
  enum class Urgency : std::uint8_t { work, housekeeping };

  BrokerTimer(Runtime& runtime, Callback callback)
      : host_(runtime.host), callback_(callback), id_(runtime.timer_count++) {}

  /// Timers are numbered from 0, without gaps.
  [[nodiscard]] std::uint32_t id() const { return id_; }
  [[nodiscard]] Time due() const { return due_; }
  [[nodiscard]] Urgency urgency() const { return urgency_; }

  void set(Time due, Urgency urgency) {
    if (due != due_ || urgency != urgency_) {
      due_ = due;
      urgency_ = urgency;
      host_.schedule(*this);
    }
  }

  void clear() { set(never, urgency_); }

  void ring() {
    due_ = never;
    callback_();
  }

 private:
  Host& host_;
  Callback callback_;
  Time due_ = never;
  std::uint32_t id_;
  Urgency urgency_ = Urgency::housekeeping;
};

}  // namespace brokersim::core
