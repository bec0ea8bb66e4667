#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "core/routing/binding.hpp"

namespace brokersim::core {

/// The words of a topic key. The empty key has none.
std::vector<std::string_view> topic_words(std::string_view key);

/// The bindings of a topic exchange, by the words of their keys. Each must live until it is removed.
class TopicTrie {
 public:
  void add(const Binding& binding);
  void remove(const Binding& binding);
  /// Appends them in the order of bindings.
  void match(std::string_view routing_key, std::vector<const Binding*>& matches) const;

 private:
  struct Node {
    std::map<std::string, std::uint32_t, std::less<>> children;
    /// In order.
    std::vector<const Binding*> bindings;
    bool is_hash = false;
  };

  /// The node for the key of a binding, which it makes if need be.
  Node& node_of(const Binding& binding);
  void enter(std::uint32_t node, std::vector<std::uint32_t>& states) const;

  std::vector<Node> nodes_{1};
};

}  // namespace brokersim::core
