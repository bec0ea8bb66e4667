#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstdint>
#include <vector>

#include "core/support/time.hpp"

namespace brokersim {

/// A priority queue for events whose `time` is never before that of the last one popped. Ties keep their order.
///
/// An event lies in the bucket of the highest bit in which its time differs from the last. A push is O(1), and a pop
/// moves events only to lower buckets, with sequential memory access, so the cost barely grows with their number.
template <typename Event>
class RadixHeap {
 public:
  RadixHeap() { earliest_.fill(never); }

  /// `never` if there is none.
  [[nodiscard]] Time next_time() const {
    if (taken_ < current_.size()) {
      return last_;
    }
    return occupied_ == 0 ? never : earliest_[lowest_bucket()];
  }

  void push(const Event& event) {
    assert(event.time >= last_);
    if (event.time == last_) {
      current_.push_back(event);
      return;
    }
    const auto bucket = static_cast<unsigned>(63 - std::countl_zero(static_cast<std::uint64_t>(event.time ^ last_)));
    buckets_[bucket].push_back(event);
    earliest_[bucket] = std::min(earliest_[bucket], event.time);
    occupied_ |= std::uint64_t{1} << bucket;
  }

  Event pop() {
    if (taken_ < current_.size()) {
      return current_[taken_++];
    }
    current_.clear();
    taken_ = 0;

    const unsigned lowest = lowest_bucket();
    std::vector<Event>& bucket = buckets_[lowest];
    last_ = earliest_[lowest];
    earliest_[lowest] = never;
    occupied_ &= occupied_ - 1;
    if (bucket.size() == 1) {
      const Event only = bucket.front();
      bucket.clear();
      return only;
    }
    for (const Event& event : bucket) {
      push(event);
    }
    bucket.clear();
    return current_[taken_++];
  }

 private:
  [[nodiscard]] unsigned lowest_bucket() const { return static_cast<unsigned>(std::countr_zero(occupied_)); }

  Time last_ = 0;
  /// The events at `last_`, and how many of them are gone.
  std::vector<Event> current_;
  std::size_t taken_ = 0;
  std::uint64_t occupied_ = 0;
  std::array<std::vector<Event>, 64> buckets_;
  std::array<Time, 64> earliest_{};
};

}  // namespace brokersim
