#include "core/amqp/wire_size.hpp"

#include <utility>

namespace brokersim::core {
namespace {

/// The size excludes the type byte. Clients differ on the width of integers; most use 4 bytes if they can.
std::size_t encoded_size(const Value& value) {
  std::size_t size = 4;
  if (const auto* text = value.as<std::string>()) {
    size += text->size();
  } else if (const auto* list = value.as<List>()) {
    for (const Value& item : *list) {
      size += 1 + encoded_size(item);
    }
  } else if (const auto* table = value.as<Table>()) {
    for (const auto& [key, item] : *table) {
      size += 2 + key.size() + encoded_size(item);
    }
  } else if (const auto* integer = value.as<std::int64_t>()) {
    size = std::in_range<std::int32_t>(*integer) ? 4 : 8;
  } else if (value.as<double>() != nullptr) {
    size = 8;
  } else {
    size = value.as<bool>() != nullptr ? 1 : 0;
  }
  return size;
}

}  // namespace

std::uint32_t wire_size_of(const Table& properties) {
  std::size_t size = 2;
  for (const auto& [name, value] : properties) {
    if (const auto* text = value.as<std::string>()) {
      size += 1 + text->size();
    } else if (name == "headers") {
      size += encoded_size(value);
    } else {
      size += name == "timestamp" ? 8 : 1;
    }
  }
  return static_cast<std::uint32_t>(size);
}

}  // namespace brokersim::core
