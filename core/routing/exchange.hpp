#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/amqp/content.hpp"
#include "core/amqp/methods.hpp"
#include "core/routing/binding.hpp"
#include "core/routing/header_index.hpp"
#include "core/routing/topic_trie.hpp"
#include "core/support/pinned.hpp"

namespace brokersim::core {

enum class Matching : std::uint8_t { direct, fanout, topic, headers, consistent_hash, unmodelled };

inline constexpr std::string_view delayed_exchange_type = "x-delayed-message";

/// How an exchange declared like this picks among its bindings.
Matching matching_of(const method::ExchangeDeclare& declaration);

class Exchange : Pinned {
 public:
  /// Throws AmqpError if the arguments do not suit the type.
  explicit Exchange(method::ExchangeDeclare declaration);

  [[nodiscard]] const method::ExchangeDeclare& declaration() const { return declaration_; }
  [[nodiscard]] const std::string& name() const { return declaration_.exchange; }
  [[nodiscard]] Matching matching() const { return matching_; }
  [[nodiscard]] bool delays() const { return declaration_.type == delayed_exchange_type; }
  [[nodiscard]] const std::set<Binding>& bindings() const { return bindings_; }

  [[nodiscard]] const std::optional<std::string>& alternate() const { return alternate_; }
  void apply_policy(const Table& definition);

  /// The queue that takes the messages that this exchange delays, or all messages if its type is not modelled.
  [[nodiscard]] Queue* store() const { return store_; }
  void attach(Queue& store) { store_ = &store; }

  /// Throws AmqpError if this type of exchange cannot have the binding.
  void check(const Binding& binding) const;
  void bind(Binding binding);
  /// Both functions return whether a binding was removed.
  bool unbind(const Binding& binding);
  bool unbind_all(const std::string& destination, bool is_exchange);

  [[nodiscard]] std::vector<const Binding*> match(const Content& content) const;

 private:
  void match_hash(const Content& content, std::vector<const Binding*>& matches) const;

  method::ExchangeDeclare declaration_;
  Matching matching_;
  std::optional<std::string> alternate_;
  Queue* store_ = nullptr;
  std::set<Binding> bindings_;
  // Each index is built on first use, because most exchanges of a large topology never need one.
  mutable std::optional<TopicTrie> trie_;
  mutable std::optional<HeaderIndex> header_index_;
  std::optional<std::map<std::string, std::vector<const Binding*>>> by_destination_;
};

}  // namespace brokersim::core
