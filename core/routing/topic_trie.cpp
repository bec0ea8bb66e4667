#include "core/routing/topic_trie.hpp"

#include <algorithm>

namespace brokersim::core {
namespace {

bool precedes(const Binding* left, const Binding* right) { return *left < *right; }

}  // namespace

std::vector<std::string_view> topic_words(std::string_view key) {
  std::vector<std::string_view> words;
  for (std::size_t start = 0; !key.empty() && start <= key.size();) {
    const std::size_t end = std::min(key.find('.', start), key.size());
    words.push_back(key.substr(start, end - start));
    start = end + 1;
  }
  return words;
}

TopicTrie::Node& TopicTrie::node_of(const Binding& binding) {
  std::uint32_t node = 0;
  for (const std::string_view word : topic_words(binding.key)) {
    const auto [edge, is_new] = nodes_[node].children.try_emplace(std::string(word), nodes_.size());
    node = edge->second;
    if (is_new) {
      nodes_.emplace_back().is_hash = word == "#";
    }
  }
  return nodes_[node];
}

void TopicTrie::add(const Binding& binding) {
  std::vector<const Binding*>& bindings = node_of(binding).bindings;
  bindings.insert(std::upper_bound(bindings.begin(), bindings.end(), &binding, precedes), &binding);
}

void TopicTrie::remove(const Binding& binding) {
  std::vector<const Binding*>& bindings = node_of(binding).bindings;
  bindings.erase(std::lower_bound(bindings.begin(), bindings.end(), &binding, precedes));
}

void TopicTrie::enter(std::uint32_t node, std::vector<std::uint32_t>& states) const {
  states.push_back(node);
  if (const auto hash = nodes_[node].children.find("#"); hash != nodes_[node].children.end()) {
    enter(hash->second, states);
  }
}

// All possible nodes advance together, because backtracking takes exponential time on keys with several hashes.
void TopicTrie::match(std::string_view routing_key, std::vector<const Binding*>& matches) const {
  std::vector<std::uint32_t> states;
  std::vector<std::uint32_t> next;
  enter(0, states);
  for (const std::string_view word : topic_words(routing_key)) {
    next.clear();
    for (const std::uint32_t state : states) {
      const Node& node = nodes_[state];
      if (node.is_hash) {
        enter(state, next);
      }
      for (const std::string_view edge : {word, std::string_view("*")}) {
        if (const auto child = node.children.find(edge); child != node.children.end()) {
          enter(child->second, next);
        }
      }
    }
    std::sort(next.begin(), next.end());
    states.assign(next.begin(), std::unique(next.begin(), next.end()));
  }
  std::erase_if(states, [&](std::uint32_t state) { return nodes_[state].bindings.empty(); });
  std::sort(states.begin(), states.end(), [&](std::uint32_t left, std::uint32_t right) {
    return precedes(nodes_[left].bindings.front(), nodes_[right].bindings.front());
  });
  for (const std::uint32_t state : states) {
    matches.insert(matches.end(), nodes_[state].bindings.begin(), nodes_[state].bindings.end());
  }
}

}  // namespace brokersim::core
