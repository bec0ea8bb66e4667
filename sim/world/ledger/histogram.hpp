#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/support/time.hpp"

namespace brokersim {

/// Latencies in constant memory. A quantile is within 0.4% of the true one.
class Histogram {
 public:
  void add(Time value) {
    if (value < min_ || value > max_) [[unlikely]] {
      cover(value);
    }
    // A value is counted one call later, so that its bucket has been prefetched however many histograms there are.
    counts_[uncounted_] += size_++ > 0 ? 1 : 0;
    uncounted_ = index_of(value) - first_;
    __builtin_prefetch(&counts_[uncounted_]);
  }

  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] Time max() const { return max_; }

  /// Where a search for a quantile has got to, so that rising quantiles take one pass.
  struct Cursor {
    std::size_t place = 0;
    std::uint64_t below = 0;
  };

  [[nodiscard]] Time quantile(double fraction) const {
    Cursor cursor;
    return quantile(fraction, cursor);
  }

  [[nodiscard]] Time quantile(double fraction, Cursor& cursor) const {
    const auto rank = static_cast<std::uint64_t>(std::ceil(fraction * static_cast<double>(size_)));
    auto [place, below] = cursor;
    while (below + count_at(place) < rank) {
      below += count_at(place++);
    }
    cursor = {place, below};
    const std::size_t index = first_ + place;
    const std::size_t shift = index < 2 * steps ? 0 : (index >> step_bits) - 1;
    const std::uint64_t low = (index - (shift << step_bits)) << shift;
    return std::clamp(static_cast<Time>(low + (std::uint64_t{1} << shift) / 2), min_, max_);
  }

 private:
  /// Each power of two has this many buckets.
  static constexpr unsigned step_bits = 7;
  static constexpr std::uint64_t steps = 1U << step_bits;

  static std::size_t index_of(Time value) {
    const auto magnitude = static_cast<std::uint64_t>(value);
    const auto shift = static_cast<unsigned>(std::bit_width(magnitude | (2 * steps - 1))) - step_bits - 1;
    return (std::size_t{shift} << step_bits) + (magnitude >> shift);
  }

  [[nodiscard]] std::uint64_t count_at(std::size_t place) const {
    return counts_[place] + (place == uncounted_ ? 1 : 0);
  }

  [[gnu::noinline]] void cover(Time value) {
    const std::size_t index = index_of(value);
    if (empty()) {
      first_ = index;
    } else if (index < first_) {
      counts_.insert(counts_.begin(), first_ - index, 0);
      uncounted_ += std::exchange(first_, index) - index;
    }
    counts_.resize(std::max(counts_.size(), index - first_ + 1));
    min_ = std::min(min_, value);
    max_ = std::max(max_, value);
  }

  /// The counts start at the bucket `first_`.
  std::vector<std::uint64_t> counts_;
  std::size_t first_ = 0;
  std::size_t uncounted_ = 0;
  std::uint64_t size_ = 0;
  Time min_ = never;
  Time max_ = 0;
};

}  // namespace brokersim
