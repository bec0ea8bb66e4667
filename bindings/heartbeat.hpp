#pragma once

#include <pybind11/pybind11.h>

#include <chrono>

namespace brokersim::bindings {

/// The progress callback of a run without the GIL. It throws what a signal handler or the Python callback raises.
class Heartbeat {
 public:
  /// The callback may be None. It is borrowed, because copying a reference would need the GIL.
  explicit Heartbeat(pybind11::handle callback) : callback_(callback) {}

  void operator()(double fraction) {
    if (Clock::now() < next_) {
      return;
    }
    const pybind11::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) {
      throw pybind11::error_already_set();
    }
    if (!callback_.is_none()) {
      callback_(fraction);
    }
    next_ = Clock::now() + period;
  }

 private:
  using Clock = std::chrono::steady_clock;
  /// Taking the GIL from a busy thread costs 5 ms.
  static constexpr std::chrono::milliseconds period{50};

  pybind11::handle callback_;
  Clock::time_point next_;
};

}  // namespace brokersim::bindings
