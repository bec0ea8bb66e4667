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

  // These are for a consistent hash.
  /// Where a value goes; null if the ring is empty. A null value is that of a message without the header or property.
  [[nodiscard]] const Binding* binding_for(const Value* value) const;
  [[nodiscard]] std::uint64_t buckets() const;
  /// Gives every destination that has a binding its place again, as the plugin does when a node starts.
  void recover_ring();

 private:
  [[nodiscard]] const Value* hashed_part_of(const Content& content, const Value& routing_key) const;

  method::ExchangeDeclare declaration_;
  Matching matching_;
  std::optional<std::string> alternate_;
  Queue* store_ = nullptr;
  std::set<Binding> bindings_;
  /// The first binding of each destination has its buckets, and unbinding any of its bindings takes them away.
  std::map<std::pair<std::string, bool>, const Binding*> ring_;
  // Each index is built on first use, because most exchanges of a large topology never need one.
  mutable std::optional<TopicTrie> trie_;
  mutable std::optional<HeaderIndex> header_index_;
  std::optional<std::map<std::string, std::vector<const Binding*>>> by_destination_;
};

}  // namespace brokersim::core
