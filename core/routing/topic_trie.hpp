#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "core/routing/binding.hpp"

namespace brokersim::core {

/// The words of a topic key. The empty key has none.
std::vector<std::string_view> topic_words(std::string_view key);

/// The bindings of a topic exchange, indexed by the words of their keys. A binding must live until it is removed.
class TopicTrie {
 public:
  void add(const Binding& binding);
  void remove(const Binding& binding);
  /// Appends the matching bindings in their sort order.
  void match(std::string_view routing_key, std::vector<const Binding*>& matches) const;

 private:
  struct Node {
    std::map<std::string, std::uint32_t, std::less<>> children;
    /// The bindings are kept sorted.
    std::vector<const Binding*> bindings;
    bool is_hash = false;
  };

  /// Returns the trie node for a binding's key, and creates the node if it is missing.
  Node& node_of(const Binding& binding);
  void enter(std::uint32_t node, std::vector<std::uint32_t>& states) const;

  std::vector<Node> nodes_{1};
};

}  // namespace brokersim::core
