#include "core/routing/exchange.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "core/amqp/error.hpp"
#include "core/support/hash.hpp"

namespace brokersim::core {
namespace {

/// Returns 0 unless the key is a positive integer.
std::uint32_t weight_of(const std::string& key) {
  std::uint32_t weight = 0;
  const char* end = key.data() + key.size();
  return std::from_chars(key.data(), end, weight).ptr == end ? weight : 0;
}

void check_hash_source(const Table& arguments) {
  const auto property = find_as<std::string>(arguments, "hash-property");
  if (property && arguments.contains("hash-header")) {
    throw AmqpError(ReplyCode::precondition_failed, "hash-header and hash-property are mutually exclusive");
  }
  if (property && property != "correlation_id" && property != "message_id" && property != "timestamp") {
    throw AmqpError(ReplyCode::precondition_failed, "Unsupported property: " + *property);
  }
}

}  // namespace

Matching matching_of(const method::ExchangeDeclare& declaration) {
  static const std::map<std::string, Matching> known{{"direct", Matching::direct},
                                                     {"fanout", Matching::fanout},
                                                     {"topic", Matching::topic},
                                                     {"headers", Matching::headers},
                                                     {"x-consistent-hash", Matching::consistent_hash}};
  const auto found = known.find(declaration.type == delayed_exchange_type
                                    ? find_as<std::string>(declaration.arguments, "x-delayed-type").value_or("")
                                    : declaration.type);
  return found != known.end() ? found->second : Matching::unmodelled;
}

Exchange::Exchange(method::ExchangeDeclare declaration)
    : declaration_(std::move(declaration)), matching_(matching_of(declaration_)) {
  const Table& arguments = declaration_.arguments;
  if (arguments.contains("alternate-exchange") && !find_as<std::string>(arguments, "alternate-exchange")) {
    throw AmqpError(ReplyCode::precondition_failed, "invalid arg 'alternate-exchange': expected a string");
  }
  if (delays() && !find_as<std::string>(arguments, "x-delayed-type")) {
    throw AmqpError(ReplyCode::precondition_failed,
                    "Invalid argument, 'x-delayed-type' must be an existing exchange type");
  }
  if (matching_ == Matching::consistent_hash) {
    check_hash_source(arguments);
  }
}

void Exchange::apply_policy(const Table& definition) {
  alternate_ = find_as<std::string>(declaration_.arguments, "alternate-exchange");
  if (!alternate_) {
    alternate_ = find_as<std::string>(definition, "alternate-exchange");
  }
}

void Exchange::check(const Binding& binding) const {
  if (matching_ == Matching::headers && binding.arguments.contains("x-match")) {
    const auto mode = find_as<std::string>(binding.arguments, "x-match");
    if (mode != "all" && mode != "any" && mode != "all-with-x" && mode != "any-with-x") {
      throw AmqpError(ReplyCode::precondition_failed,
                      "Invalid x-match field value; expected all, any, all-with-x, or any-with-x");
    }
  }
  if (matching_ == Matching::consistent_hash && weight_of(binding.key) == 0) {
    throw AmqpError(ReplyCode::precondition_failed,
                    "The binding key must be an integer greater than 0: " + binding.key);
  }
}

void Exchange::bind(Binding binding) {
  const auto [place, is_new] = bindings_.insert(std::move(binding));
  if (!is_new) {
    return;
  }
  if (matching_ == Matching::consistent_hash) {
    ring_.try_emplace({place->destination, place->to_exchange}, &*place);
  }
  header_index_.reset();
  if (trie_) {
    trie_->add(*place);
  }
  if (by_destination_) {
    (*by_destination_)[place->destination].push_back(&*place);
  }
}

bool Exchange::unbind(const Binding& binding) {
  const auto place = bindings_.find(binding);
  if (place == bindings_.end()) {
    return false;
  }
  ring_.erase({place->destination, place->to_exchange});
  header_index_.reset();
  if (trie_) {
    trie_->remove(*place);
  }
  if (by_destination_) {
    std::erase(by_destination_->at(place->destination), &*place);
  }
  bindings_.erase(place);
  return true;
}

bool Exchange::unbind_all(const std::string& destination, bool is_exchange) {
  if (!by_destination_) {
    by_destination_.emplace();
    for (const Binding& binding : bindings_) {
      (*by_destination_)[binding.destination].push_back(&binding);
    }
  }
  const auto found = by_destination_->find(destination);
  if (found == by_destination_->end()) {
    return false;
  }
  bool removed = false;
  for (const Binding* binding : std::exchange(found->second, {})) {
    if (binding->to_exchange == is_exchange) {
      removed |= unbind(*binding);
    } else {
      found->second.push_back(binding);
    }
  }
  return removed;
}

std::vector<const Binding*> Exchange::match(const Content& content) const {
  std::vector<const Binding*> matches;
  switch (matching_) {
    case Matching::direct:
      for (const std::string& key : content.routing_keys()) {
        for (auto at = bindings_.lower_bound({key, {}, false, {}}); at != bindings_.end() && at->key == key; ++at) {
          matches.push_back(&*at);
        }
      }
      break;
    case Matching::topic:
      if (!trie_) {
        trie_.emplace();
        for (const Binding& binding : bindings_) {
          trie_->add(binding);
        }
      }
      for (const std::string& key : content.routing_keys()) {
        trie_->match(key, matches);
      }
      break;
    case Matching::fanout:
      for (const Binding& binding : bindings_) {
        matches.push_back(&binding);
      }
      break;
    case Matching::headers:
      if (!header_index_) {
        header_index_.emplace(bindings_);
      }
      header_index_->match(content, matches);
      break;
    case Matching::consistent_hash:
      if (const Binding* binding = binding_for(hashed_part_of(content, {content.routing_keys().front()}))) {
        matches.push_back(binding);
      }
      break;
    case Matching::unmodelled: break;
  }
  return matches;
}

const Value* Exchange::hashed_part_of(const Content& content, const Value& routing_key) const {
  if (const auto header = find_as<std::string>(declaration_.arguments, "hash-header")) {
    return content.routing_header(*header);
  }
  const auto property = find_as<std::string>(declaration_.arguments, "hash-property");
  return property ? content.property(*property) : &routing_key;
}

// Weighted rendezvous hashing. It keeps the plugin's promises (one destination, the same for the same value, shares by
// weight, few values move when bindings change) but not its choice of destination.
const Binding* Exchange::binding_for(const Value* value) const {
  const std::uint64_t hash = hash_text(value != nullptr ? to_string(*value) : "");
  const Binding* best = nullptr;
  double best_score = 0;
  for (const auto& [destination, binding] : ring_) {
    const double score = -std::log(to_open_unit(mix(hash, hash_text(binding->destination)))) / weight_of(binding->key);
    if (best == nullptr || score < best_score) {
      best_score = score;
      best = binding;
    }
  }
  return best;
}

std::uint64_t Exchange::buckets() const {
  std::uint64_t sum = 0;
  for (const auto& [destination, binding] : ring_) {
    sum += weight_of(binding->key);
  }
  return sum;
}

void Exchange::recover_ring() {
  for (const Binding& binding : bindings_) {
    ring_.try_emplace({binding.destination, binding.to_exchange}, &binding);
  }
}

}  // namespace brokersim::core
