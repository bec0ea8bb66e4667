#include "sim/results/trend.hpp"

#include <cmath>

namespace brokersim::trend {
namespace {

using Level = Backlogs::Level;

double floor_of(Levels levels) {
  const auto lowest = std::min_element(
      levels.begin(), levels.end(), [](const Level& left, const Level& right) { return left.backlog < right.backlog; });
  return lowest != levels.end() ? static_cast<double>(lowest->backlog) : 0;
}

Levels quarter(Levels levels, std::size_t index) {
  const std::size_t first = levels.size() * index / 4;
  return levels.subspan(first, levels.size() * (index + 1) / 4 - first);
}

Levels second_half(Levels levels) { return levels.subspan(levels.size() / 2); }

double late_share_of(Levels levels, bool Level::*flag) {
  const Levels half = second_half(levels);
  return static_cast<double>(std::count_if(half.begin(), half.end(), std::mem_fn(flag))) /
         static_cast<double>(std::max<std::size_t>(half.size(), 1));
}

bool ends_higher(Levels levels) {
  return levels.size() > 4 && floor_of(levels.last(4)) > floor_of(levels.subspan(1)) + 1;
}

}  // namespace

double arrivals_in(Levels levels) {
  return levels.empty() ? 0 : static_cast<double>(levels.back().arrivals - levels.front().arrivals);
}

double rise_in(Levels levels) {
  return levels.empty() ? 0 : static_cast<double>(levels.back().backlog) - static_cast<double>(levels.front().backlog);
}

bool is_above(double backlog, double earlier) { return backlog > earlier + 2 + 2 * std::sqrt(earlier); }

bool clearly_grows(Levels levels) {
  for (std::size_t index = 1; index < 4; ++index) {
    if (floor_of(quarter(levels, index)) <= floor_of(quarter(levels, index - 1))) {
      return false;
    }
  }
  constexpr double deviations = 5;
  return rise_in(levels) > deviations * std::sqrt(2 * arrivals_in(levels) + 1);
}

bool keeps_growing(Levels levels, bool spills) {
  if (levels.size() < 4 ||
      !is_above(floor_of(levels.subspan(levels.size() / 4)), static_cast<double>(levels.front().backlog))) {
    return false;
  }
  const double early = floor_of(quarter(levels, 1));
  const double late = floor_of(quarter(levels, 3));
  return spills ? late > early - 4 * std::sqrt(early) : is_above(late, early) && late > floor_of(quarter(levels, 2));
}

bool is_draining(Levels levels) {
  return levels.size() >= 4 && is_above(floor_of(quarter(levels, 1)), floor_of(quarter(levels, 3))) &&
         floor_of(quarter(levels, 0)) > floor_of(quarter(levels, 1));
}

bool may_grow(Levels levels) {
  if (levels.size() <= 4) {
    return false;
  }
  const Level& last = levels.back();
  const bool is_busy = late_share_of(levels, &Level::is_waiting) > 0.5 ||
                       late_share_of(levels, &Level::is_busy) > 0.8 ||
                       (last.is_waiting && is_above(static_cast<double>(last.backlog), floor_of(levels.subspan(1))));
  return ends_higher(levels) || (is_busy && arrivals_in(levels) < telling_arrivals);
}

bool has_room(Levels levels) {
  const double waiting = late_share_of(levels, &Level::is_waiting);
  const double busy = std::max(waiting, late_share_of(levels, &Level::is_busy));
  return !ends_higher(levels) &&
         ((arrivals_in(levels) > 100 && busy < 0.4) || (arrivals_in(levels) > 1250 && waiting < 0.6 && busy < 0.85));
}

std::optional<Shedding> shedding_in(Levels levels) {
  const Levels half = second_half(levels);
  if (arrivals_in(half) < 100 || late_share_of(levels, &Level::is_waiting) < 0.85) {
    return std::nullopt;
  }
  const Shedding shedding{half.back().arrivals - half.front().arrivals, half.back().shed - half.front().shed};
  return shedding.shed * 20 >= shedding.arrivals ? std::optional(shedding) : std::nullopt;
}

}  // namespace brokersim::trend
