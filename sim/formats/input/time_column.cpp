#include "sim/formats/input/time_column.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <chrono>
#include <cmath>

#include "sim/formats/input/scalars.hpp"

namespace brokersim {
namespace {

/// Wide enough for the nanoseconds of a Unix time on x86, and for its microseconds anywhere.
using Nanoseconds = long double;

/// Finds the unit in a heading such as `time_ms`, `Time (ms)` or `arrivals in minutes`.
std::optional<Time> unit_in(const std::string& heading) {
  for (const auto& [names, unit] : {std::pair{"ns|nanos|nanoseconds", Time{1}},
                                    {"us|µs|μs|micros|microseconds", microsecond},
                                    {"ms|msec|millis|milliseconds", millisecond},
                                    {"min|minutes?", minute},
                                    {"h|hours?", hour}}) {
    const std::string lead = R"((^|[_(\[]|\bin |time ?|stamp ?|arrival ?|gap|delay|interval|delta|wait))";
    if (Pattern(fmt::format(R"({}({})[)\]]?$)", lead, names)).found_in(heading)) {
      return unit;
    }
  }
  return std::nullopt;
}

DocumentNode cell_at(const Sheet& column, std::size_t row) {
  const std::string& name = column.columns().front();
  return {.kind = DocumentNode::Kind::scalar, .key = name, .text = column.text(row, name), .where = column.where(row)};
}

bool is_date(const std::string& text) {
  static const Pattern iso(R"(^\d{4}[-/]\d\d[-/]\d\d([t ]\d\d:\d\d(:\d\d([.,]\d+)?)? ?(z|utc|[-+]\d\d(:?\d\d)?)?)?$)");
  return iso.found_in(text);
}

constexpr std::size_t date_width = 10;

/// Where the zone of a date starts, or npos.
std::size_t zone_of(const std::string& date) { return date.find_first_of("zu+-", date_width); }

Nanoseconds read_date(const DocumentNode& cell) {
  const std::string& text = cell.text;
  const auto number_at = [&](std::size_t start, std::size_t width) {
    int number = 0;
    const char* first = text.data() + std::min(start, text.size());
    std::from_chars(first, text.data() + std::min(start + width, text.size()), number);
    return number;
  };
  const auto date = std::chrono::year(number_at(0, 4)) / number_at(5, 2) / number_at(8, 2);
  double seconds = 0;
  if (constexpr std::size_t colon = 16; text.size() > colon && text[colon] == ':') {
    std::string digits = text.substr(colon + 1);
    std::replace(digits.begin(), digits.end(), ',', '.');
    std::from_chars(digits.data(), digits.data() + digits.size(), seconds);
  }
  if (!date.ok() || number_at(11, 2) > 23 || number_at(14, 2) > 59 || seconds >= 61) {
    throw expected(cell, "a date and a time that exist");
  }
  int minutes = number_at(11, 2) * 60 + number_at(14, 2);
  if (const std::size_t zone = zone_of(text); zone != std::string::npos && text.size() > zone + 2) {
    const int offset = number_at(zone + 1, 2) * 60 + (text.size() > zone + 3 ? number_at(text.size() - 2, 2) : 0);
    minutes -= text[zone] == '-' ? -offset : offset;
  }
  const auto days = static_cast<Nanoseconds>(std::chrono::sys_days(date).time_since_epoch().count());
  return days * day + static_cast<Nanoseconds>(minutes * minute + std::llrint(seconds * second));
}

/// A Unix time of this century shows its unit by its size.
Time unit_by_size(const DocumentNode& cell, double number) {
  constexpr double largest_in_seconds = 1e10;
  if (number < largest_in_seconds) {
    return second;
  }
  for (const Time unit : {millisecond, microsecond, Time{1}}) {
    if (const double seconds = number * to_seconds(unit); seconds > 9.4e8 && seconds < 4.2e9) {
      return unit;
    }
  }
  throw cell.error(fmt::format("'{}' is neither a number of seconds nor a Unix time", cell.text));
}

Nanoseconds read_amount(const Sheet& column, std::size_t row, std::optional<Time> unit) {
  static const Pattern other_date(R"(:|\d[-/]\d|^\d\d?\.\d\d?\.\d{2,4}$)");
  constexpr double largest = 1e20;
  const DocumentNode cell = cell_at(column, row);
  if (cell.text.empty() || other_date.found_in(cell.text)) {
    throw expected(cell, "seconds, a time with a unit, a Unix time, or a date such as 2026-03-01T12:00:00Z");
  }
  if (const auto last = static_cast<unsigned char>(cell.text.back()); std::isdigit(last) == 0 && last != '.') {
    return static_cast<Nanoseconds>(read_duration(cell));
  }
  const double number = column.number(row, cell.key, 0, largest).value_or(0);
  return static_cast<Nanoseconds>(number) * static_cast<Nanoseconds>(unit ? *unit : unit_by_size(cell, number));
}

}  // namespace

std::vector<Time> read_spans(const Sheet& column) {
  const Time unit = unit_in(column.columns().front()).value_or(second);
  std::vector<Time> spans;
  spans.reserve(column.size());
  for (std::size_t row = 0; row < column.size(); ++row) {
    const Nanoseconds span = read_amount(column, row, unit);
    if (span > longest_span) {
      throw InputError(column.where(row), "this is more than 3650 days");
    }
    spans.push_back(std::llrint(span));
  }
  return spans;
}

std::vector<Time> read_moments(const Sheet& column) {
  const std::optional<Time> unit = unit_in(column.columns().front());
  const std::string first_cell = cell_at(column, 0).text;
  const bool has_dates = is_date(first_cell);
  const bool has_zones = has_dates && zone_of(first_cell) != std::string::npos;
  std::vector<Nanoseconds> moments;
  moments.reserve(column.size());
  for (std::size_t row = 0; row < column.size(); ++row) {
    const DocumentNode cell = cell_at(column, row);
    if (is_date(cell.text) != has_dates || (has_dates && (zone_of(cell.text) != std::string::npos) != has_zones)) {
      throw expected(cell, fmt::format("a time in the form of the first, '{}'", first_cell));
    }
    moments.push_back(has_dates ? read_date(cell) : read_amount(column, row, unit));
  }
  const Nanoseconds earliest = *std::min_element(moments.begin(), moments.end());
  const Nanoseconds origin = has_dates || earliest > longest_span ? earliest : 0;
  if (origin == 0 && !has_dates && column.columns().front().starts_with("date")) {
    throw expected(cell_at(column, 0), "a date such as 2026-03-01T12:00:00Z, and not a spreadsheet's number for it");
  }
  std::vector<Time> times;
  times.reserve(moments.size());
  for (const Nanoseconds moment : moments) {
    if (moment - origin > longest_span) {
      throw InputError(column.where(times.size()), "this is more than 3650 days after the first arrival");
    }
    times.push_back(std::llrint(moment - origin));
  }
  return times;
}

}  // namespace brokersim
