#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/support/pinned.hpp"
#include "core/support/time.hpp"

namespace brokersim {

/// Counts over time, in at most 500 intervals whatever the length of the run. They widen as it goes on.
class Timeline : Pinned {
 public:
  /// `queued` is the change in the number of copies that queues hold.
  enum Series : std::uint8_t { produced, sent, confirmed, processed, duplicates, queued, lost, failed, series_count };
  using Counts = std::array<std::int64_t, series_count>;

  [[nodiscard]] Time interval() const { return interval_; }
  [[nodiscard]] const std::vector<Counts>& intervals() const { return intervals_; }

  void add(Series series, Time time, std::int64_t amount = 1) {
    if (static_cast<std::uint64_t>(time - current_start_) >= static_cast<std::uint64_t>(interval_)) [[unlikely]] {
      move_to(time);
    }
    (*current_)[series] += amount;
  }

 private:
  static constexpr Time most_intervals = 500;

  [[gnu::noinline]] void move_to(Time time) {
    while (time / interval_ >= most_intervals) {
      widen();
    }
    const auto index = static_cast<std::size_t>(time / interval_);
    current_start_ = time / interval_ * interval_;
    intervals_.resize(std::max(intervals_.size(), index + 1));
    current_ = &intervals_[index];
  }

  // Through 1, 2, 10, 20, 100 ms and so on: round, and each a multiple of the last.
  void widen() {
    const std::size_t factor = widenings_++ % 2 == 0 ? 2 : 5;
    std::vector<Counts> wider((intervals_.size() + factor - 1) / factor);
    for (std::size_t index = 0; index < intervals_.size(); ++index) {
      for (std::size_t series = 0; series < series_count; ++series) {
        wider[index / factor][series] += intervals_[index][series];
      }
    }
    intervals_ = std::move(wider);
    interval_ *= static_cast<Time>(factor);
  }

  Time interval_ = millisecond;
  unsigned widenings_ = 0;
  std::vector<Counts> intervals_{1};
  Counts* current_ = intervals_.data();
  Time current_start_ = 0;
};

}  // namespace brokersim
