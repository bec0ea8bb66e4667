#pragma once

#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

#include "core/support/hash.hpp"

/// What every engine is given: the same exponential delays, drawn beforehand, and the same number of events.
/// Each program takes the number of pending events of a hold model, or 0 for M/M/1.
class Workload {
 public:
  static constexpr std::uint64_t events = 10'000'000;

  explicit Workload(char** arguments) : pending(std::stoul(arguments[1])), delays_(1U << 16U) {
    for (std::size_t index = 0; index < delays_.size(); ++index) {
      delays_[index] = 1 + std::llround(-1e6 * std::log(brokersim::to_open_unit(brokersim::mix(1, index))));
    }
  }

  /// In nanoseconds, with a mean of a millisecond.
  std::int64_t delay() { return delays_[drawn_++ % delays_.size()]; }
  /// For a load of 0.8.
  std::int64_t service() { return delay() * 4 / 5 + 1; }
  /// Counts an event. False for the last.
  bool goes_on() { return ++fired_ < events; }

  /// Prints the events a second, and the virtual time that they took, by which the engines can be seen to agree.
  template <typename Run>
  void time(Run run) const {
    const auto start = std::chrono::steady_clock::now();
    const double virtual_seconds = run();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::printf("%.0f %.6f\n", static_cast<double>(fired_) / elapsed.count(), virtual_seconds);
  }

  const std::size_t pending;

 private:
  std::vector<std::int64_t> delays_;
  std::uint64_t drawn_ = 0;
  std::uint64_t fired_ = 0;
};
