#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "core/routing/binding.hpp"

namespace brokersim::core {

/// The words of a topic key. The empty key has none.
std::vector<std::string_view> topic_words(std::string_view key);

/// The bindings of a topic exchange, by the words of their keys. They must outlive it.
class TopicTrie {
 public:
  void add(const Binding& binding);
  void match(std::string_view routing_key, std::vector<const Binding*>& matches) const;

 private:
  struct Node {
    std::map<std::string_view, std::uint32_t> children;
    std::vector<const Binding*> bindings;
    bool is_hash = false;
  };

  void enter(std::uint32_t node, std::vector<std::uint32_t>& states) const;

  std::vector<Node> nodes_{1};
};

}  // namespace brokersim::core
