#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace brokersim::core {

struct Value;
using List = std::vector<Value>;
using Table = std::map<std::string, Value, std::less<>>;

/// A field of an AMQP table. Types matter: 1, "1" and true all differ.
struct Value {
  std::variant<std::monostate, bool, std::int64_t, double, std::string, List, Table> data;

  template <typename T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(&data);
  }
};

bool operator==(const Value& left, const Value& right);
bool operator<(const Value& left, const Value& right);

const Value* find(const Table& table, std::string_view key);

/// Returns nothing if the key is absent or holds another type.
template <typename T>
std::optional<T> find_as(const Table& table, std::string_view key) {
  const Value* value = find(table, key);
  const T* typed = value != nullptr ? value->as<T>() : nullptr;
  return typed != nullptr ? std::optional<T>(*typed) : std::nullopt;
}

/// Formats a value for people, in YAML's flow style.
std::string to_string(const Value& value);

}  // namespace brokersim::core
