#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/support/time.hpp"

namespace brokersim {

/// A priority queue for events whose `time` is never before that of the last one popped. Ties keep their order.
///
/// An event lies in the bucket of the highest digit in which its time differs from the last, and of that digit's value.
/// A push is O(1), and a pop moves events only to lower buckets, with sequential memory access, so the cost barely
/// grows with their number. The next few events lie in a sorted run instead, which is all that a small model ever
/// touches. An event is told to `prefetch` what it will need when it joins that run.
template <typename Event>
class RadixHeap {
 public:
  /// `never` if there is none.
  [[nodiscard]] Time next_time() const {
    if (taken_ < run_.size()) [[likely]] {
      return run_[taken_].time;
    }
    return occupied_levels_ == 0 ? never : levels_[lowest_level()].first().earliest;
  }

  void push(const Event& event) {
    assert(event.time >= last_);
    if (event.time > horizon_) {
      file(event);
      return;
    }
    insert(event);
    if (run_.size() > 4 * few) [[unlikely]] {
      shorten_run();
    }
  }

  Event pop() {
    if (taken_ == run_.size()) [[unlikely]] {
      refill();
    }
    last_ = run_[taken_].time;
    return run_[taken_++];
  }

 private:
  static constexpr std::size_t few = 12;
  static constexpr unsigned digit_bits = 6;
  static constexpr unsigned digit_values = 1U << digit_bits;

  struct Bucket {
    std::vector<Event> events;
    Time earliest = never;
  };

  struct Level {
    std::uint64_t occupied = 0;
    /// Made on first use, so that a small model starts quickly.
    std::vector<Bucket> buckets;

    [[nodiscard]] const Bucket& first() const { return buckets[static_cast<unsigned>(std::countr_zero(occupied))]; }
  };

  [[nodiscard]] unsigned lowest_level() const { return static_cast<unsigned>(std::countr_zero(occupied_levels_)); }

  void insert(const Event& event) {
    run_.push_back(event);
    Event* place = &run_.back();
    for (const Event* first = &run_[taken_]; place != first && place[-1].time > event.time; --place) {
      *place = place[-1];
    }
    *place = event;
  }

  void file(const Event& event) {
    const auto time = static_cast<std::uint64_t>(event.time);
    const auto index =
        static_cast<unsigned>(63 - std::countl_zero(time ^ static_cast<std::uint64_t>(base_))) / digit_bits;
    const auto digit = static_cast<unsigned>(time >> (index * digit_bits)) % digit_values;
    Level& level = levels_[index];
    if (level.buckets.empty()) [[unlikely]] {
      level.buckets.resize(digit_values);
    }
    Bucket& bucket = level.buckets[digit];
    bucket.events.push_back(event);
    bucket.earliest = std::min(bucket.earliest, event.time);
    level.occupied |= std::uint64_t{1} << digit;
    occupied_levels_ |= 1U << index;
  }

  /// Drops what has been taken. If much is left, all but the ties with the last event go to the buckets.
  [[gnu::noinline]] void shorten_run() {
    const bool is_long = run_.size() - taken_ > 2 * few;
    if (is_long && horizon_ > last_) {
      base_ = occupied_levels_ == 0 ? last_ : base_;
      horizon_ = last_;
      const auto later =
          std::partition_point(run_.begin(), run_.end(), [&](const Event& event) { return event.time <= last_; });
      std::for_each(later, run_.end(), [&](const Event& event) { file(event); });
      run_.erase(later, run_.end());
    }
    if (2 * taken_ >= run_.size()) {
      run_.erase(run_.begin(), run_.begin() + static_cast<std::ptrdiff_t>(std::exchange(taken_, 0)));
    }
  }

  [[gnu::noinline]] void refill() {
    run_.clear();
    taken_ = 0;
    while (occupied_levels_ != 0) {
      const unsigned index = lowest_level();
      Level& level = levels_[index];
      Bucket& bucket = level.buckets[static_cast<unsigned>(std::countr_zero(level.occupied))];
      const bool fits = run_.size() + bucket.events.size() <= few;
      if (!fits && !run_.empty()) {
        return;
      }
      level.occupied &= level.occupied - 1;
      occupied_levels_ &= level.occupied == 0 ? occupied_levels_ - 1 : occupied_levels_;
      const Time earliest = std::exchange(bucket.earliest, never);
      base_ = run_.empty() ? earliest : base_;
      horizon_ = fits ? earliest | ((Time{1} << (index * digit_bits)) - 1) : earliest;
      for (const Event& event : bucket.events) {
        if (event.time <= horizon_) {
          event.prefetch();
          insert(event);
        } else {
          file(event);
        }
      }
      bucket.events.clear();
    }
    horizon_ = never;
  }

  Time last_ = 0;
  /// What the buckets' digits are compared with. It is no later than `last_`, once the run's first event is taken.
  Time base_ = 0;
  /// The events up to `horizon_`, in order, and how many of them are gone.
  Time horizon_ = never;
  std::vector<Event> run_;
  std::size_t taken_ = 0;
  unsigned occupied_levels_ = 0;
  std::array<Level, (63 + digit_bits - 1) / digit_bits> levels_;
};

}  // namespace brokersim
