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

  BrokerTimer(Runtime& runtime, Callback callback) : host_(runtime.host), callback_(callback), id_(take_id(runtime)) {}

  /// Timers are numbered from 0, and a new one may take the id of one that is gone.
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
  static std::uint32_t take_id(Runtime& runtime) {
    if (runtime.spare_timer_ids.empty()) {
      return runtime.timer_count++;
    }
    const std::uint32_t id = runtime.spare_timer_ids.back();
    runtime.spare_timer_ids.pop_back();
    return id;
  }

  Host& host_;
  Callback callback_;
  Time due_ = never;
  std::uint32_t id_;
  Urgency urgency_ = Urgency::housekeeping;
};

}  // namespace brokersim::core
