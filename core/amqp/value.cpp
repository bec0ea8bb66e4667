#include "core/amqp/value.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace brokersim::core {
namespace {

struct Printer {
  std::string operator()(std::monostate /*null*/) const { return "null"; }
  std::string operator()(const std::string& text) const { return '"' + text + '"'; }
  std::string operator()(const auto& scalar) const { return fmt::to_string(scalar); }

  std::string operator()(const List& list) const {
    std::string text;
    for (const Value& item : list) {
      text += (text.empty() ? "" : ", ") + to_string(item);
    }
    return '[' + text + ']';
  }

  std::string operator()(const Table& table) const {
    std::string text;
    for (const auto& [key, item] : table) {
      text += (text.empty() ? "" : ", ") + key + ": " + to_string(item);
    }
    return '{' + text + '}';
  }
};

}  // namespace

bool operator==(const Value& left, const Value& right) { return left.data == right.data; }
bool operator<(const Value& left, const Value& right) { return left.data < right.data; }

const Value* find(const Table& table, std::string_view key) {
  const auto found = table.find(key);
  return found != table.end() ? &found->second : nullptr;
}

std::string to_string(const Value& value) { return std::visit(Printer{}, value.data); }

}  // namespace brokersim::core
