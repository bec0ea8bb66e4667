#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "core/support/time.hpp"

namespace brokersim {

/// Latencies in constant memory. A quantile is within 0.4% of the true one.
class Histogram {
 public:
  void add(Time value) {
    const auto magnitude = static_cast<std::uint64_t>(value);
    const auto shift = static_cast<unsigned>(std::bit_width(magnitude | (2 * steps - 1))) - step_bits - 1;
    const std::size_t index = (std::size_t{shift} << step_bits) + (magnitude >> shift);
    if (index >= counts_.size()) [[unlikely]] {
      counts_.resize(index + 1);
    }
    ++counts_[index];
    ++size_;
    min_ = std::min(min_, value);
    max_ = std::max(max_, value);
  }

  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] Time max() const { return max_; }

  [[nodiscard]] Time quantile(double fraction) const {
    const auto rank = static_cast<std::uint64_t>(std::ceil(fraction * static_cast<double>(size_)));
    std::size_t index = 0;
    for (std::uint64_t seen = counts_[0]; seen < rank; seen += counts_[index]) {
      ++index;
    }
    const std::size_t shift = index < 2 * steps ? 0 : (index >> step_bits) - 1;
    const std::uint64_t low = (index - (shift << step_bits)) << shift;
    return std::clamp(static_cast<Time>(low + (std::uint64_t{1} << shift) / 2), min_, max_);
  }

 private:
  /// Each power of two has this many buckets.
  static constexpr unsigned step_bits = 7;
  static constexpr std::uint64_t steps = 1U << step_bits;

  std::vector<std::uint64_t> counts_;
  std::uint64_t size_ = 0;
  Time min_ = never;
  Time max_ = 0;
};

}  // namespace brokersim
