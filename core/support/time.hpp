#pragma once

#include <cstdint>
#include <limits>

namespace brokersim {

/// Virtual nanoseconds: a moment since the start of a run, or a length of time.
using Time = std::int64_t;

inline constexpr Time microsecond = 1'000;
inline constexpr Time millisecond = 1'000 * microsecond;
inline constexpr Time second = 1'000 * millisecond;
inline constexpr Time minute = 60 * second;
inline constexpr Time hour = 60 * minute;
inline constexpr Time day = 24 * hour;
inline constexpr Time never = std::numeric_limits<Time>::max();

/// No single span is longer, so sums of a few cannot overflow. It is also RabbitMQ's longest TTL.
inline constexpr Time longest_span = 3650 * day;
/// The duration of something that never ends. It outlasts any run and, unlike `never`, can be added to a moment.
inline constexpr Time forever = 2 * longest_span;

constexpr double to_seconds(Time time) { return static_cast<double>(time) / second; }
constexpr double to_milliseconds(Time time) { return static_cast<double>(time) / millisecond; }

constexpr Time from_milliseconds(std::int64_t count) {
  return count > longest_span / millisecond ? longest_span : count * millisecond;
}

}  // namespace brokersim
