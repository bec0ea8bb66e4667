#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/support/pinned.hpp"
#include "core/support/time.hpp"

namespace brokersim {

/// A priority queue for events whose `time` is never before that of the last one popped. Ties keep their order.
///
/// An event's bucket is chosen by the highest digit in which its time differs from the last, and by that digit's value.
/// A push is O(1), and a pop moves events only to lower buckets, with sequential memory access, so the cost barely
/// grows with their number. The next few events lie on a sorted stack instead, which is all that a small model ever
/// touches. An event's `prefetch` is called when it moves from a bucket to the stack.
template <typename Event>
class RadixHeap : Pinned {
 public:
  RadixHeap() { stack_.front().time = never; }

  /// Returns `never` if the heap is empty.
  [[nodiscard]] Time next_time() const {
    if (top_->time != never) [[likely]] {
      return top_->time;
    }
    return occupied_levels_ == 0 ? never : levels_[lowest_level()].first().earliest;
  }

  /// Takes the fields separately, so that the event is never built in memory only to be copied.
  template <typename... Fields>
  [[gnu::always_inline]] void push(Time time, Fields... fields) {
    assert(time >= last_);
    if (time < horizon_ && top_ < ceiling_) [[likely]] {
      *make_room(time) = {time, fields...};
    } else {
      push_far(time, fields...);
    }
  }

  /// The reference is valid until the next push or pop.
  const Event& pop() {
    if (top_->time == never) [[unlikely]] {
      refill();
    }
    last_ = top_->time;
    return *top_--;
  }

  /// Visits the events in no order. The visitor must leave their times alone.
  template <typename Visit>
  void for_each(Visit visit) {
    std::for_each(stack_.data() + 1, top_ + 1, visit);
    for (Level& level : levels_) {
      for (Bucket& bucket : level.buckets) {
        std::for_each(bucket.events.begin(), bucket.events.end(), visit);
      }
    }
  }

 private:
  static constexpr std::size_t few = 12;
  static constexpr std::size_t most_stacked = 2 * few;
  static constexpr unsigned digit_bits = 6;
  static constexpr unsigned digit_values = 1U << digit_bits;

  struct Bucket {
    std::vector<Event> events;
    Time earliest = never;
  };

  struct Level {
    std::uint64_t occupied = 0;
    /// The buckets are allocated on first use, so that a small model starts quickly.
    std::vector<Bucket> buckets;

    [[nodiscard]] const Bucket& first() const { return buckets[static_cast<unsigned>(std::countr_zero(occupied))]; }
  };

  [[nodiscard]] unsigned lowest_level() const { return static_cast<unsigned>(std::countr_zero(occupied_levels_)); }

  [[gnu::always_inline]] Event* make_room(Time time) {
    Event* place = ++top_;
    for (; place[-1].time <= time; --place) {
      *place = place[-1];
    }
    return place;
  }

  template <typename... Fields>
  [[gnu::noinline]] void push_far(Time time, Fields... fields) {
    if (time < horizon_) [[unlikely]] {
      spill();
    }
    file({time, fields...});
  }

  [[gnu::always_inline]] void file(const Event& event) {
    const auto time = static_cast<std::uint64_t>(event.time);
    const auto index =
        static_cast<unsigned>(63 - std::countl_zero((time ^ static_cast<std::uint64_t>(base_)) | 1U)) / digit_bits;
    const auto digit = static_cast<unsigned>(time >> (index * digit_bits)) % digit_values;
    Level& level = levels_[index];
    if (level.buckets.empty()) [[unlikely]] {
      level.buckets.resize(digit_values);
    }
    Bucket& bucket = level.buckets[digit];
    bucket.events.push_back(Event(event));
    bucket.earliest = std::min(bucket.earliest, event.time);
    level.occupied |= std::uint64_t{1} << digit;
    occupied_levels_ |= 1U << index;
  }

  /// Moves all events of the full stack to the buckets.
  [[gnu::noinline]] void spill() {
    base_ = occupied_levels_ == 0 ? last_ : base_;
    horizon_ = last_;
    for (; top_->time != never; --top_) {
      file(*top_);
    }
  }

  [[gnu::noinline]] void refill() {
    for (std::size_t stacked = 0; occupied_levels_ != 0; stacked = static_cast<std::size_t>(top_ - stack_.data())) {
      const unsigned index = lowest_level();
      Level& level = levels_[index];
      Bucket& bucket = level.buckets[static_cast<unsigned>(std::countr_zero(level.occupied))];
      const bool fits = stacked + bucket.events.size() <= few;
      if (!fits && stacked > 0) {
        return;
      }
      level.occupied &= level.occupied - 1;
      occupied_levels_ &= level.occupied == 0 ? occupied_levels_ - 1 : occupied_levels_;
      const Time earliest = std::exchange(bucket.earliest, never);
      base_ = stacked == 0 ? earliest : base_;
      if (fits) {
        horizon_ = std::min(earliest | ((Time{1} << (index * digit_bits)) - 1), never - 1) + 1;
        for (const Event& event : bucket.events) {
          event.prefetch();
          *make_room(event.time) = event;
        }
      } else if (index == 0) {
        stack_ties(bucket.events);
        bucket.events.clear();
        return;
      } else {
        for (const Event& event : bucket.events) {
          file(event);
        }
      }
      bucket.events.clear();
    }
    horizon_ = never;
  }

  /// Stacks events of equal time, however many. Events pushed meanwhile come after them, and go to the buckets.
  void stack_ties(const std::vector<Event>& ties) {
    stack_.resize(std::max(stack_.size(), ties.size() + 1));
    ceiling_ = &stack_[most_stacked];
    top_ = &stack_[ties.size()];
    std::reverse_copy(ties.begin(), ties.end(), stack_.begin() + 1);
    horizon_ = top_->time;
  }

  /// The events before `horizon_`, the soonest on top. A sentinel at `never` lies at the bottom and stops every search.
  std::vector<Event> stack_ = std::vector<Event>(most_stacked + 1);
  Event* top_ = stack_.data();
  Event* ceiling_ = &stack_[most_stacked];
  Time horizon_ = never;
  Time last_ = 0;
  /// The time with which an event's digits are compared. It is no later than `last_` once the stack's top is popped.
  Time base_ = 0;
  unsigned occupied_levels_ = 0;
  std::array<Level, (63 + digit_bits - 1) / digit_bits> levels_;
};

}  // namespace brokersim
