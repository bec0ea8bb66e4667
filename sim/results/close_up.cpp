#include "sim/results/close_up.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <numeric>

namespace brokersim {
namespace {

struct Lull {
  Time start;
  Time end;
  bool has_trickle = false;

  [[nodiscard]] Time length() const { return end - start; }
};

/// The median time from one interval with new messages to the next.
Time pace_of_load(const Timeline& timeline) {
  std::vector<Time> gaps;
  Time last = never;
  for (const Timeline::Interval& busy : timeline.busy_intervals()) {
    if (busy.counts[Timeline::produced] > 0) {
      if (last != never) {
        gaps.push_back(busy.start - last);
      }
      last = busy.start;
    }
  }
  std::sort(gaps.begin(), gaps.end());
  return gaps.empty() ? timeline.interval() : gaps[gaps.size() / 2];
}

/// The activity is at least 1, since copies that only move between queues leave no count.
std::int64_t activity_in(const Timeline::Interval& busy) {
  return std::accumulate(busy.counts.begin(), busy.counts.end(), std::int64_t{1},
                         [](std::int64_t sum, std::int64_t count) { return sum + std::abs(count); });
}

/// The highest level of activity such that the intervals at or below it have at most a twentieth of all activity.
std::int64_t activity_of_a_trickle(const Timeline& timeline) {
  std::map<std::int64_t, std::int64_t> sums;
  std::int64_t total = 0;
  for (const Timeline::Interval& busy : timeline.busy_intervals()) {
    sums[activity_in(busy)] += activity_in(busy);
    total += activity_in(busy);
  }
  std::int64_t trickle = 0;
  std::int64_t allowance = total / 20;
  for (const auto& [activity, sum] : sums) {
    allowance -= sum;
    trickle = allowance >= 0 ? activity : trickle;
  }
  return trickle;
}

/// Finds the lulls between the intervals with more activity than `trickle`, longest first. The time between two
/// messages of a slow load is no lull.
std::vector<Lull> lulls_in(const Timeline& timeline, Time length, std::int64_t trickle) {
  const Time shortest = 20 * pace_of_load(timeline);
  std::vector<Lull> lulls{{0, length}};
  for (const Timeline::Interval& busy : timeline.busy_intervals()) {
    if (activity_in(busy) > trickle) {
      lulls.back().end = std::min(busy.start, length);
      lulls.push_back({busy.start + timeline.interval(), length});
    } else {
      lulls.back().has_trickle = true;
    }
  }
  std::erase_if(lulls, [&](const Lull& lull) { return lull.length() < shortest; });
  std::stable_sort(lulls.begin(), lulls.end(), [](Lull one, Lull other) { return one.length() > other.length(); });
  return lulls;
}

Time time_outside(const std::vector<Lull>& lulls, Time length) {
  return std::accumulate(lulls.begin(), lulls.end(), length,
                         [](Time rest, const Lull& lull) { return rest - lull.length(); });
}

/// No lull is worth cutting unless a few lulls take up most of the run.
std::vector<Lull> worth_cutting(std::vector<Lull> lulls, Time length) {
  constexpr std::size_t most_waits = 5;
  lulls.resize(std::min(lulls.size(), most_waits));
  // A lull that is short compared with the busy time counts as busy time.
  while (!lulls.empty() && lulls.back().length() < time_outside(lulls, length) / 2) {
    lulls.pop_back();
  }
  return time_outside(lulls, length) < length / 4 ? lulls : std::vector<Lull>{};
}

}  // namespace

std::optional<CloseUp> close_up_of(const Timeline& timeline, Time length) {
  constexpr Time most_intervals = 400;
  constexpr Time intervals_of_a_trickle = 25;
  std::vector<Lull> lulls = worth_cutting(lulls_in(timeline, length, 0), length);
  if (lulls.empty()) {
    lulls = worth_cutting(lulls_in(timeline, length, activity_of_a_trickle(timeline)), length);
  }
  if (lulls.empty()) {
    return std::nullopt;
  }

  const Time action = time_outside(lulls, length);
  Time interval = timeline.interval();
  for (Time factor = 5; action / interval > most_intervals; factor = 10 / factor) {
    interval *= factor;
  }
  CloseUp close_up{interval, {}, {}};
  Time end = 0;
  const auto advance_to = [&](Time time) {
    while (end < time) {
      end = std::min(end + interval, length);
      close_up.ends.push_back(end);
    }
  };
  // The margin lets a plot show how the action dies down and starts again.
  const Time margin = std::max(action / 30, 2 * interval);
  std::sort(lulls.begin(), lulls.end(), [](Lull one, Lull other) { return one.start < other.start; });
  for (const Lull& lull : lulls) {
    advance_to(lull.start + margin);
    const Time last = (lull.end - margin) / interval * interval;
    const Time stride = lull.has_trickle ? ((last - end) / interval / intervals_of_a_trickle + 1) * interval : length;
    while (end < last) {
      end = std::min(end + stride, last);
      close_up.waits.push_back(close_up.ends.size());
      close_up.ends.push_back(end);
    }
  }
  advance_to(length);
  return close_up;
}

}  // namespace brokersim
