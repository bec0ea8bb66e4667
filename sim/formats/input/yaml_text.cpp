#include "sim/formats/input/yaml_text.hpp"

#include <fmt/format.h>
#include <yaml-cpp/emitter.h>

#include <array>
#include <charconv>

namespace brokersim::yaml {
namespace {

std::string key_text(const std::string& key) {
  const bool is_plain = key.find('-') != std::string::npos && !key.starts_with('-') &&
                        key.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") == std::string::npos;
  return is_plain ? key : quote(key);
}

std::string real_text(double number) {
  std::array<char, 32> digits{};
  const std::string text(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

}  // namespace

std::string quote(const std::string& text) {
  YAML::Emitter emitter;
  emitter << YAML::DoubleQuoted << text;
  return emitter.c_str();
}

std::string flow(const core::Value& value) {
  std::string items;
  if (const auto* list = value.as<core::List>()) {
    for (const core::Value& item : *list) {
      items += (items.empty() ? "" : ", ") + flow(item);
    }
    return "[" + items + "]";
  }
  if (const auto* table = value.as<core::Table>()) {
    for (const auto& [key, item] : *table) {
      items += (items.empty() ? "" : ", ") + key_text(key) + ": " + flow(item);
    }
    return "{" + items + "}";
  }
  if (const auto* text = value.as<std::string>()) {
    return quote(*text);
  }
  if (const auto* number = value.as<double>()) {
    return real_text(*number);
  }
  return value.as<std::monostate>() != nullptr ? "null" : core::to_string(value);
}

std::string span(Time time, Units units) {
  for (const auto& [unit, name] : {std::pair{day, "d"},
                                   {hour, "h"},
                                   {minute, "min"},
                                   {second, "s"},
                                   {millisecond, "ms"},
                                   {microsecond, "us"},
                                   {Time{1}, "ns"}}) {
    if (time == 0 ? unit == units.of_zero : unit <= units.largest && time % unit == 0) {
      return std::to_string(time / unit) + name;
    }
    if (unit == units.smallest) {
      return fmt::format("{}{}", static_cast<double>(time) / static_cast<double>(unit), name);
    }
  }
  throw std::logic_error("a time has no unit");
}

}  // namespace brokersim::yaml
