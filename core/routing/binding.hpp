#pragma once

#include <string>
#include <tuple>

#include "core/amqp/value.hpp"

namespace brokersim::core {

/// A binding as its source exchange holds it. Every field is part of its identity.
struct Binding {
  std::string key;
  std::string destination;
  bool to_exchange = false;
  Table arguments;

  friend bool operator<(const Binding& left, const Binding& right) {
    return std::tie(left.key, left.destination, left.to_exchange, left.arguments) <
           std::tie(right.key, right.destination, right.to_exchange, right.arguments);
  }
};

}  // namespace brokersim::core
