#pragma once

#include <algorithm>
#include <cstdint>

#include "core/support/time.hpp"

namespace brokersim {

/// The most events in one whole second of the clock.
class PeakRate {
 public:
  void add(Time now) {
    if (now >= second_ends_at_) [[unlikely]] {
      peak_ = peak();
      count_ = 0;
      second_ends_at_ = now - now % second + second;
    }
    ++count_;
  }

  [[nodiscard]] std::uint64_t peak() const { return std::max(peak_, count_); }

 private:
  Time second_ends_at_ = 0;
  std::uint64_t count_ = 0;
  std::uint64_t peak_ = 0;
};

}  // namespace brokersim
