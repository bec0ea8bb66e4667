#pragma once

#include "sim/engine/engine.hpp"

namespace brokersim {

/// A timer for times that are mostly postponed or cancelled, such as timeouts. Neither adds an event to the heap.
class Deadline : Pinned {
 public:
  Deadline(Engine& engine, Callback callback)
      : engine_(engine), callback_(callback), timer_(engine, Callback::to<&Deadline::check>(this)) {}

  /// `never` cancels the deadline. A time at or after `forever` does not count as work.
  void set(Time time, bool background = false) {
    due_ = time;
    timer_.set_background(background || time >= forever);
    if (time < timer_.due()) {
      timer_.set(std::max(time, engine_.now()));
    }
  }

  /// See `Engine::forget_cancelled`.
  void cancel() {
    due_ = never;
    timer_.cancel();
  }

  [[nodiscard]] bool is_set() const { return due_ != never; }
  [[nodiscard]] Time due() const { return due_; }

 private:
  void check() {
    if (due_ <= engine_.now()) {
      due_ = never;
      callback_();
    } else if (due_ != never) {
      timer_.set(due_);
    }
  }

  Time due_ = never;
  Engine& engine_;
  Callback callback_;
  Timer timer_;
};

}  // namespace brokersim
