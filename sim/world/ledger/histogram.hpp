#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "core/support/time.hpp"

namespace brokersim {

/// Latencies in constant memory. A quantile is within 0.4% of the true one.
class Histogram {
 public:
  void add(Time value) {
    min_ = std::min(min_, value);
    max_ = std::max(max_, value);
    if (recent_.size() == recent_.capacity()) [[unlikely]] {
      make_room();
    }
    recent_.push_back(bucket_of(value));
  }

  [[nodiscard]] bool empty() const { return recent_.empty(); }
  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] Time max() const { return max_; }

  /// The fractions must rise, and the histogram must not be empty.
  [[nodiscard]] std::vector<Time> quantiles(std::span<const double> fractions) const;

 private:
  /// Each power of two has this many buckets.
  static constexpr unsigned step_bits = 7;
  static constexpr std::uint64_t steps = 1U << step_bits;

  static std::uint16_t bucket_of(Time value) {
    const auto magnitude = static_cast<std::uint64_t>(value);
    const auto shift = static_cast<unsigned>(std::bit_width(magnitude | (2 * steps - 1))) - step_bits - 1;
    return static_cast<std::uint16_t>((shift << step_bits) + (magnitude >> shift));
  }

  struct Counts {
    std::uint16_t first_bucket = 0;
    std::vector<std::uint64_t> values;
  };

  [[gnu::noinline]] void make_room();
  void count_recent(Counts& counts) const;

  Time min_ = never;
  Time max_ = 0;
  /// The buckets of the values that are not counted yet. The counts of a thousand clients would not fit the cache.
  std::vector<std::uint16_t> recent_;
  Counts counts_;
};

}  // namespace brokersim
