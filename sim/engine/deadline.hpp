#pragma once

#include "sim/engine/engine.hpp"

namespace brokersim {

/// A timer for times that are mostly put off or withdrawn, such as timeouts. Doing so adds nothing to the heap.
class Deadline : Pinned {
 public:
  Deadline(Engine& engine, Callback callback)
      : engine_(engine), callback_(callback), timer_(engine, Callback::to<&Deadline::check>(this)) {}

  /// `never` withdraws it, and what comes only after `forever` is no work.
  void set(Time time, bool background = false) {
    due_ = time;
    timer_.set_background(background || time >= forever);
    if (time < timer_.due()) {
      timer_.set(std::max(time, engine_.now()));
    }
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

  Engine& engine_;
  Callback callback_;
  Time due_ = never;
  Timer timer_;
};

}  // namespace brokersim
