#include "sim/analysis/close_up.hpp"

#include <algorithm>

namespace brokersim {
namespace {

struct Lull {
  Time start;
  Time end;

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

/// Longest first. The time between two messages of a slow load is not among them.
std::vector<Lull> lulls_in(const Timeline& timeline, Time length) {
  const Time shortest = 20 * pace_of_load(timeline);
  const std::vector<Timeline::Interval>& busy = timeline.busy_intervals();
  std::vector<Lull> lulls;
  for (std::size_t index = 0; index < busy.size(); ++index) {
    const Lull lull{busy[index].start + timeline.interval(),
                    index + 1 < busy.size() ? std::min(busy[index + 1].start, length) : length};
    if (lull.length() >= shortest) {
      lulls.push_back(lull);
    }
  }
  std::stable_sort(lulls.begin(), lulls.end(), [](Lull one, Lull other) { return one.length() > other.length(); });
  return lulls;
}

}  // namespace

std::optional<CloseUp> close_up_of(const Timeline& timeline, Time length) {
  constexpr std::size_t most_waits = 5;
  constexpr Time most_intervals = 400;
  std::vector<Lull> lulls = lulls_in(timeline, length);
  lulls.resize(std::min(lulls.size(), most_waits));
  Time action = length;
  for (const Lull& lull : lulls) {
    action -= lull.length();
  }
  // A lull that is short beside the action is part of it.
  for (; !lulls.empty() && lulls.back().length() < action / 2; lulls.pop_back()) {
    action += lulls.back().length();
  }
  if (action >= length / 4) {
    return std::nullopt;
  }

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
    end = (lull.end - margin) / interval * interval;
    close_up.waits.push_back(close_up.ends.size());
    close_up.ends.push_back(end);
  }
  advance_to(length);
  return close_up;
}

}  // namespace brokersim
