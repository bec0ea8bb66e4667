#include "sim/scenario/presets/spring_values.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>

#include "sim/scenario/presets/spring_environment.hpp"

namespace brokersim::spring {
namespace {

InputError refusal(const Property& property, const std::string& what) {
  const bool has_comment = property.value.find('#') != std::string::npos;
  return {property.where, fmt::format("{}: expected {}{}", shown_name(property), what,
                                      has_comment ? ". In a .properties file a comment needs its own line" : "")};
}

/// Takes a number off the front of `text`.
template <typename Number>
std::optional<Number> take_number(std::string_view& text) {
  text.remove_prefix(text.starts_with('+') ? 1 : 0);
  Number number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(static_cast<std::size_t>(stop - text.data()));
  return error == std::errc{} ? std::optional(number) : std::nullopt;
}

std::string without_underscores(std::string text) {
  std::erase(text, '_');
  return text;
}

std::optional<double> simple_duration(std::string_view text, Time bare_unit) {
  const std::map<std::string, Time> units{{"", bare_unit}, {"ns", 1},     {"us", microsecond}, {"ms", millisecond},
                                          {"s", second},   {"m", minute}, {"h", hour},         {"d", day}};
  const auto count = take_number<std::int64_t>(text);
  const auto unit = units.find(canonical(text));
  if (!count || unit == units.end()) {
    return std::nullopt;
  }
  return static_cast<double>(*count) * static_cast<double>(unit->second);
}

/// Parses the lower-case text that follows the P of an ISO 8601 duration.
std::optional<double> iso_duration(std::string_view text) {
  std::optional<double> sum;
  const auto take = [&](char letter, Time unit) {
    std::string_view rest = text;
    if (const auto count = take_number<double>(rest); count && rest.starts_with(letter)) {
      sum = sum.value_or(0) + *count * static_cast<double>(unit);
      text = rest.substr(1);
    }
  };
  take('d', day);
  if (text.starts_with('t')) {
    text.remove_prefix(1);
    take('h', hour);
    take('m', minute);
    take('s', second);
  }
  return text.empty() ? sum : std::nullopt;
}

}  // namespace

bool flag_of(const Property& property) {
  const std::string word = canonical(property.value);
  if (word == "true" || word == "on" || word == "yes" || word == "1") {
    return true;
  }
  if (word == "false" || word == "off" || word == "no" || word == "0") {
    return false;
  }
  throw refusal(property, "true or false");
}

std::int64_t integer_of(const Property& property, std::int64_t min, std::int64_t max) {
  const std::string digits = without_underscores(property.value);
  std::string_view text = digits;
  if (text.size() > 1 && text.starts_with('0')) {
    throw refusal(property, "a number without a leading 0, which Spring may read as octal");
  }
  const auto value = take_number<std::int64_t>(text);
  if (!value || !text.empty() || *value < min || *value > max) {
    throw refusal(property, fmt::format("a whole number from {} to {}", min, max));
  }
  return *value;
}

double number_of(const Property& property) {
  std::string_view text = property.value;
  const auto value = take_number<double>(text);
  if (!value || !text.empty() || !(*value >= 0 && *value <= 1000)) {
    throw refusal(property, "a number from 0 to 1000");
  }
  return *value;
}

Time duration_of(const Property& property, Time bare_unit) {
  const std::string lower = canonical(property.value);
  const auto time = lower.starts_with('p') ? iso_duration(std::string_view(lower).substr(1))
                                           : simple_duration(without_underscores(property.value), bare_unit);
  if (!time || property.value.find('-') != std::string::npos || !(*time <= static_cast<double>(longest_span))) {
    throw refusal(property, "a duration as Spring reads it, such as 1500, 1500ms, 5s or PT1.5S");
  }
  return std::llround(*time);
}

std::int64_t size_of(const Property& property) {
  const std::map<std::string, int> shifts{{"", 0}, {"B", 0}, {"KB", 10}, {"MB", 20}, {"GB", 30}};
  std::string_view text = property.value;
  const auto count = take_number<std::uint32_t>(text);
  const auto shift = shifts.find(std::string(text));
  if (!count || shift == shifts.end()) {
    throw refusal(property, "a size as Spring reads it, such as 512KB or 64MB");
  }
  return std::int64_t{*count} << shift->second;
}

std::string word_of(const Property& property, const std::vector<std::string>& names) {
  std::string word = canonical(property.value);
  if (std::find(names.begin(), names.end(), word) == names.end()) {
    throw refusal(property, fmt::format("one of {}", fmt::join(names, ", ")));
  }
  return word;
}

}  // namespace brokersim::spring
