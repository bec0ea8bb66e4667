#include "sim/scenario/recorded_arrivals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "sim/input/scalars.hpp"
#include "sim/input/sheet.hpp"

namespace brokersim {
namespace {

/// Seconds, unless the heading says otherwise, as `time_ms`, `Time (ms)` and `arrivals in minutes` do.
double seconds_per_unit(const std::string& heading) {
  for (const auto& [names, unit] : {std::pair{"ns|nanos|nanoseconds", Time{1}},
                                    {"us|µs|μs|micros|microseconds", microsecond},
                                    {"ms|msec|millis|milliseconds", millisecond},
                                    {"min|minutes", minute},
                                    {"h|hours", hour}}) {
    if (Pattern(fmt::format(R"((^|[_(\[]|\bin |time ?|stamp ?|arrival ?)({})[)\]]?$)", names)).found_in(heading)) {
      return to_seconds(unit);
    }
  }
  return 1;
}

double seconds_in(const Sheet& sheet, std::size_t row, double unit) {
  // In the year 5138. A Unix time in milliseconds is beyond it.
  constexpr double latest = 1e11;
  constexpr double largest = 1e20;
  const std::string& column = sheet.columns().front();
  const Node cell{
      .kind = Node::Kind::scalar, .key = column, .text = sheet.text(row, column), .where = sheet.where(row)};
  if (cell.text.empty() || cell.text.find(':') != std::string::npos) {
    throw expected(cell, "seconds, a time with a unit, or a Unix time");
  }
  if (const auto last = static_cast<unsigned char>(cell.text.back()); std::isdigit(last) == 0 && last != '.') {
    return to_seconds(read_duration(cell));
  }
  const double seconds = sheet.number(row, column, 0, largest).value_or(0) * unit;
  if (seconds > latest) {
    throw cell.error(fmt::format("'{}' is too large. If it is in milliseconds, call the column time_ms", cell.text));
  }
  return seconds;
}

}  // namespace

std::vector<Time> read_recorded_arrivals(const std::string& text, const std::string& file) {
  static const Pattern heading(R"(^(# ?)?(times?|timestamp|arrival|arrival[ _]time|seconds))"
                               R"((ms|([ _]| ?[(\[])([nmu]?s|µs|sec|seconds|millis|min|h)[)\]]?)?$)");
  const Sheet sheet = Sheet::find_column(text, file, heading, "time");
  if (sheet.size() == 0) {
    throw InputError(file + " has no arrivals; it should have one time on each line, or a column called time");
  }
  const double unit = seconds_per_unit(sheet.columns().front());
  std::vector<double> moments;
  moments.reserve(sheet.size());
  for (std::size_t row = 0; row < sheet.size(); ++row) {
    moments.push_back(seconds_in(sheet, row, unit));
  }
  const double first = *std::min_element(moments.begin(), moments.end());
  const double origin = first > to_seconds(longest_span) ? first : 0;
  std::vector<Time> times;
  times.reserve(moments.size());
  for (const double moment : moments) {
    if (moment - origin > to_seconds(longest_span)) {
      throw InputError(sheet.where(times.size()), "this is more than 3650 days after the first arrival");
    }
    times.push_back(std::llrint((moment - origin) * second));
  }
  std::sort(times.begin(), times.end());
  return times;
}

}  // namespace brokersim
