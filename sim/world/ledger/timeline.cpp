#include "sim/world/ledger/timeline.hpp"

#include <algorithm>

namespace brokersim {
namespace {

constexpr Time most_intervals = 500;

// Intervals grow through 1, 2, 10, 20, 100 ms and so on, so each is round and a multiple of the last.
Time next_wider(Time interval) {
  Time leading_digit = interval;
  while (leading_digit >= 10) {
    leading_digit /= 10;
  }
  return interval * (leading_digit == 1 ? 2 : 5);
}

void add_to(Timeline::Counts& sum, const Timeline::Counts& counts) {
  std::transform(sum.begin(), sum.end(), counts.begin(), sum.begin(), std::plus{});
}

}  // namespace

Timeline::Even Timeline::even() const {
  Even even{interval_, {}};
  while (busy_.back().start / even.interval >= most_intervals) {
    even.interval = next_wider(even.interval);
  }
  even.counts.resize(static_cast<std::size_t>(busy_.back().start / even.interval + 1));
  for (const Interval& busy : busy_) {
    add_to(even.counts[static_cast<std::size_t>(busy.start / even.interval)], busy.counts);
  }
  return even;
}

void Timeline::move_to(Time time) {
  for (;; widen()) {
    current_start_ = time / interval_ * interval_;
    auto place = std::partition_point(busy_.begin(), busy_.end(),
                                      [&](const Interval& busy) { return busy.start < current_start_; });
    if (place == busy_.end() || place->start != current_start_) {
      if (std::ssize(busy_) == most_intervals) {
        continue;
      }
      place = busy_.insert(place, {current_start_});
    }
    current_ = &place->counts;
    break;
  }
  if (listener_) {
    (*listener_)();
  }
}

void Timeline::widen() {
  interval_ = next_wider(interval_);
  std::size_t last = 0;
  for (std::size_t index = 1; index < busy_.size(); ++index) {
    if (const Time start = busy_[index].start / interval_ * interval_; start == busy_[last].start) {
      add_to(busy_[last].counts, busy_[index].counts);
    } else {
      busy_[++last] = {start, busy_[index].counts};
    }
  }
  busy_.resize(last + 1);
}

}  // namespace brokersim
