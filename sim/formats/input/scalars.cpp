#include "sim/formats/input/scalars.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <cctype>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>

#include "core/support/pattern.hpp"
#include "sim/formats/input/plain_text.hpp"

namespace brokersim {
namespace {

using Units = std::map<std::string, double>;

/// Removes the underscores of `1_000` and the sign of `+5`.
std::string bare_digits(const std::string& text) {
  std::string digits = text.substr(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
  if (!digits.starts_with('_')) {
    std::erase(digits, '_');
  }
  return digits;
}

std::optional<std::int64_t> exact_integer(const std::string& text) {
  const std::string digits = bare_digits(text);
  std::int64_t value = 0;
  const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return error == std::errc{} && stop == digits.data() + digits.size() ? std::optional(value) : std::nullopt;
}

struct Quantity {
  double number;
  std::string unit;
};

std::optional<Quantity> quantity_of(const DocumentNode& node) {
  const std::string digits = bare_digits(node.text);
  double number = 0;
  const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (node.kind != DocumentNode::Kind::scalar || error != std::errc{} || !std::isfinite(number)) {
    return std::nullopt;
  }
  std::string unit = with_plain_spaces({stop, digits.data() + digits.size()});
  std::erase(unit, ' ');
  return Quantity{number, unit};
}

/// In many locales 10.000 means ten thousand, so it is refused where only whole numbers make sense.
void refuse_grouping_point(const DocumentNode& node) {
  static const Pattern grouped(R"(^[1-9]\d{0,2}\.\d{3}$)");
  if (node.text.find('.') != std::string::npos && grouped.found_in(node.text)) {
    throw expected(node, "a whole number without a point, such as 1000 or 1_000");
  }
}

double read_quantity(const DocumentNode& node, const Units& units, double min, double max, const std::string& what) {
  if (const auto quantity = quantity_of(node)) {
    if (const auto unit = units.find(boost::to_lower_copy(quantity->unit, std::locale::classic()));
        unit != units.end()) {
      if (const double value = quantity->number * unit->second; value >= min && value <= max) {
        return value;
      }
    }
  }
  throw expected(node, what);
}

std::optional<bool> flag_of(const std::string& text) {
  constexpr std::size_t longest_word = 5;
  const std::string word = text.size() <= longest_word ? boost::to_lower_copy(text, std::locale::classic()) : "";
  if (word == "true" || word == "yes" || word == "on") {
    return true;
  }
  return word == "false" || word == "no" || word == "off" ? std::optional(false) : std::nullopt;
}

const Units& size_units() {
  static const Units units{{"", 1},         {"b", 1},        {"byte", 1},     {"bytes", 1},
                           {"kb", 1e3},     {"mb", 1e6},     {"gb", 1e9},     {"kib", 0x1p10},
                           {"mib", 0x1p20}, {"gib", 0x1p30}, {"ki", 0x1p10},  {"mi", 0x1p20},
                           {"gi", 0x1p30},  {"tb", 1e12},    {"tib", 0x1p40}, {"ti", 0x1p40}};
  return units;
}

const Units& time_units() {
  static const Units units = [] {
    Units all{{"ns", 1},     {"us", microsecond}, {"µs", microsecond}, {"μs", microsecond}, {"ms", millisecond},
              {"s", second}, {"m", minute},       {"h", hour},         {"d", day}};
    for (const auto& [word, time] : Units{{"nanosecond", 1},
                                          {"usec", microsecond},
                                          {"microsecond", microsecond},
                                          {"msec", millisecond},
                                          {"millisecond", millisecond},
                                          {"sec", second},
                                          {"second", second},
                                          {"min", minute},
                                          {"minute", minute},
                                          {"hr", hour},
                                          {"hour", hour},
                                          {"day", day}}) {
      all[word] = all[word + "s"] = time;
    }
    return all;
  }();
  return units;
}

/// Leading zeros, as in 007, mark a postal code or an id and not a number.
bool is_padded(const std::string& text) {
  return text.size() > 1 && text[0] == '0' && std::isdigit(static_cast<unsigned char>(text[1])) != 0;
}

}  // namespace

InputError expected(const DocumentNode& node, const std::string& what) {
  std::string found = "'" + node.text + "'";
  if (node.kind == DocumentNode::Kind::null) {
    found = node.quoted ? "null" : "nothing (a value that starts with #, or is the word null, needs quotes)";
  } else if (node.kind != DocumentNode::Kind::scalar) {
    found = node.kind == DocumentNode::Kind::list ? "a list" : "a mapping";
  }
  return node.error(fmt::format("{}expected {}, but found {}", node.key.empty() ? "" : node.key + ": ", what, found));
}

std::string read_text(const DocumentNode& node) {
  if (node.kind != DocumentNode::Kind::scalar) {
    throw expected(node, "text");
  }
  return node.text;
}

bool read_flag(const DocumentNode& node) {
  if (const auto flag = flag_of(node.text)) {
    return *flag;
  }
  throw expected(node, "true or false");
}

bool says_none(const DocumentNode& node) {
  return flag_of(node.text) == false || boost::to_lower_copy(node.text, std::locale::classic()) == "none";
}

double read_number(const DocumentNode& node, double min, double max) {
  return read_quantity(node, {{"", 1}}, min, max, fmt::format("a number from {:g} to {:g}", min, max));
}

std::int64_t read_integer(const DocumentNode& node, std::int64_t min, std::int64_t max) {
  refuse_grouping_point(node);
  std::optional<std::int64_t> value = exact_integer(node.text);
  if (const auto quantity = value ? std::nullopt : quantity_of(node);
      quantity && quantity->unit.empty() && std::abs(quantity->number) < 0x1p53 &&
      quantity->number == std::floor(quantity->number)) {
    value = static_cast<std::int64_t>(quantity->number);
  }
  if (!value || *value < min || *value > max) {
    throw expected(node, fmt::format("a whole number from {} to {}", min, max));
  }
  return *value;
}

Time read_duration(const DocumentNode& node) {
  if (const auto quantity = quantity_of(node); quantity && quantity->unit.empty() && quantity->number >= 0) {
    if (quantity->number == 0) {
      return 0;
    }
    throw expected(node, fmt::format("a time with a unit, such as {0}ms or {0}s", node.text));
  }
  return std::llround(read_quantity(node, time_units(), 0, static_cast<double>(longest_span),
                                    "a time from 0 to 3650d, in ns, us, ms, s, min, h or d"));
}

std::int64_t read_size(const DocumentNode& node) {
  refuse_grouping_point(node);
  return std::llround(read_quantity(node, size_units(), 0, 0x1p50, "a size such as 100, 1KiB or 2MB"));
}

double read_rate(const DocumentNode& node) {
  static const Units units = [] {
    Units all;
    for (const auto& [unit, time] : time_units()) {
      for (const char* per : {"/", "msg/", "msgs/", "messages/", "per"}) {
        all[per + unit] = second / time;
      }
    }
    return all;
  }();
  return read_quantity(node, units, 1e-7, 1e9, "a rate with a unit, such as 2000/s or 30/min, from 1e-7/s to 1e9/s");
}

double read_bandwidth(const DocumentNode& node) {
  Units units{{"kbit/s", 1e3 / 8}, {"mbit/s", 1e6 / 8}, {"gbit/s", 1e9 / 8},
              {"kbps", 1e3 / 8},   {"mbps", 1e6 / 8},   {"gbps", 1e9 / 8}};
  // `Mb/s` means bits to some and bytes to others.
  if (!node.text.ends_with("b/s")) {
    for (const auto& [unit, bytes] : size_units()) {
      units[unit + "/s"] = bytes;
    }
  }
  return read_quantity(node, units, 100, 1e13, "a bandwidth of at least 100B/s, such as 100MB/s or 1Gbit/s");
}

double read_fraction(const DocumentNode& node) {
  return read_quantity(node, {{"", 1}, {"%", 0.01}}, 0, 1, "a number from 0 to 1, or a percentage");
}

core::Value read_value(const DocumentNode& node) {
  if (node.kind == DocumentNode::Kind::map) {
    return {read_table(node)};
  }
  if (node.kind == DocumentNode::Kind::list) {
    core::List list;
    for (const DocumentNode& item : node.items) {
      list.push_back(read_value(item));
    }
    return {list};
  }
  if (node.kind == DocumentNode::Kind::null) {
    return {};
  }
  if (!node.quoted && !is_padded(node.text)) {
    if (const auto flag = flag_of(node.text)) {
      return {*flag};
    }
    if (const auto integer = exact_integer(node.text)) {
      return {*integer};
    }
    if (const auto quantity = quantity_of(node); quantity && quantity->unit.empty()) {
      return {quantity->number};
    }
  }
  return {node.text};
}

core::Table read_table(const DocumentNode& node) {
  // Old exports write an empty table as [].
  if (node.kind == DocumentNode::Kind::scalar || (node.kind == DocumentNode::Kind::list && !node.items.empty())) {
    throw expected(node, "a mapping");
  }
  core::Table table;
  for (const DocumentNode& item : node.items) {
    table[item.key] = read_value(item);
  }
  return table;
}

}  // namespace brokersim
