#include "sim/scenario/traffic/routes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>

#include "sim/scenario/install.hpp"

namespace brokersim::traffic {
namespace {

using Words = std::vector<std::string>;

/// What a message must be like to match some bindings: a topic pattern, and headers.
struct Condition {
  Words words{"#"};
  core::Table headers;

  [[nodiscard]] bool is_one_key() const {
    return std::ranges::none_of(words, [](const std::string& word) { return word == "*" || word == "#"; });
  }
  bool operator<(const Condition& other) const {
    return std::tie(words, headers) < std::tie(other.words, other.headers);
  }
};

using WordSpan = std::span<const std::string>;

/// Appends to `both` a pattern that matches only keys that both patterns match, and returns whether there is one.
bool overlap(WordSpan one, WordSpan other, Words& both, std::set<std::pair<std::size_t, std::size_t>>& tried) {
  if (one.empty() && other.empty()) {
    return true;
  }
  if (!tried.emplace(one.size(), other.size()).second) {
    return false;
  }
  const auto go_on = [&](std::size_t in_one, std::size_t in_other, const std::string* word) {
    const std::size_t size = both.size();
    if (word != nullptr) {
      both.push_back(*word);
    }
    const bool fits = overlap(one.subspan(in_one), other.subspan(in_other), both, tried);
    both.resize(fits ? both.size() : size);
    return fits;
  };
  const bool one_is_any = !one.empty() && one.front() == "#";
  const bool other_is_any = !other.empty() && other.front() == "#";
  if (one_is_any || other_is_any) {
    return (one_is_any && !other.empty() && go_on(0, 1, &other.front())) ||
           (other_is_any && !one.empty() && go_on(1, 0, &one.front())) || (one_is_any && go_on(1, 0, nullptr)) ||
           (other_is_any && go_on(0, 1, nullptr));
  }
  return !one.empty() && !other.empty() &&
         (one.front() == other.front() || one.front() == "*" || other.front() == "*") &&
         go_on(1, 1, one.front() == "*" ? &other.front() : &one.front());
}

std::optional<Condition> both_of(const Condition& one, const Condition& other) {
  Condition both{{}, one.headers};
  for (const auto& [name, value] : other.headers) {
    if (!(both.headers.try_emplace(name, value).first->second == value)) {
      return std::nullopt;
    }
  }
  std::set<std::pair<std::size_t, std::size_t>> tried;
  return overlap(one.words, other.words, both.words, tried) ? std::optional(std::move(both)) : std::nullopt;
}

Condition condition_of(const std::string& key, core::Table headers = {}) {
  const auto words = core::topic_words(key);
  return {{words.begin(), words.end()}, std::move(headers)};
}

Condition condition_of(const core::Exchange& exchange, const core::Binding& binding) {
  const bool goes_by_key =
      exchange.matching() == core::Matching::direct || exchange.matching() == core::Matching::topic;
  return condition_of(goes_by_key ? binding.key : "#", probing::probe_for(exchange, binding).headers);
}

Probe message_for(const std::string& exchange, Condition condition) {
  const bool is_guess = !condition.is_one_key();
  for (std::string& word : condition.words) {
    word = word == "*" || word == "#" ? "any" : word;
  }
  return {exchange, fmt::to_string(fmt::join(condition.words, ".")), std::move(condition.headers), is_guess};
}

std::vector<core::Queue*> queues_for(const core::VirtualHost& vhost, const Probe& message) {
  const core::Content content(message.exchange, message.key, probing::properties_of(message));
  return vhost.find_route(vhost.find_exchange(message.exchange), content).queues;
}

/// Whether the message finds a queue each time that it dies, until it has come full circle.
bool has_an_afterlife(const core::VirtualHost& vhost, const core::Queue* queue, Probe message) {
  for (std::set<const core::Queue*> seen; seen.insert(queue).second && queue->settings().dead_letters;) {
    const core::DeadLetterAddress address = queue->settings().dead_letters.value_or(core::DeadLetterAddress{});
    message.exchange = address.exchange;
    message.key = address.routing_key.value_or(message.key);
    const std::vector<core::Queue*> next = queues_for(vhost, message);
    if (next.empty()) {
      return false;
    }
    queue = next.front();
  }
  return true;
}

/// A dead letter keeps its key, so a key that is made up must be one that the dead-letter exchange knows.
Condition fit_for_dead_letters(const core::VirtualHost& vhost, const Condition& way, const core::Queue* queue) {
  const std::optional<core::DeadLetterAddress> address =
      queue != nullptr ? queue->settings().dead_letters : std::nullopt;
  const core::Exchange* exchange = address && !address->routing_key ? vhost.find_exchange(address->exchange) : nullptr;
  if (exchange == nullptr || has_an_afterlife(vhost, queue, message_for("", way))) {
    return way;
  }
  std::vector<Condition> known;
  for (const core::Binding& binding : exchange->bindings()) {
    known.push_back(condition_of(*exchange, binding));
  }
  // A delay queue that serves many others sends each message back to the queue that its key names.
  if (exchange->name().empty() && queue->settings().message_ttl != never) {
    for (const auto& other : vhost.all_queues()) {
      if (other->settings().message_ttl == never) {
        known.push_back(condition_of(other->name()));
      }
    }
  }
  for (const Condition& each : known) {
    if (const std::optional<Condition> both = both_of(way, each);
        both && has_an_afterlife(vhost, queue, message_for("", *both))) {
      return *both;
    }
  }
  return way;
}

/// Finds the conditions under which a message gets from one exchange to a queue.
class Ways {
 public:
  Ways(const core::VirtualHost& vhost, const core::Exchange& entrance) : vhost_(vhost) { follow(entrance, {}); }

  /// The number of subsets of bindings has no bound, so the search has one.
  void add_overlaps() {
    constexpr std::size_t most_tries = 20'000;
    const std::size_t plain = ways_.size();
    std::size_t tries = 0;
    for (std::size_t next = 0; next < ways_.size() && tries < most_tries; ++next) {
      // A message with a whole key and no need of headers already takes every way that it can.
      const auto is_open = [&](std::size_t way) { return !ways_[way].is_one_key() || has_headers_; };
      for (std::size_t other = 0; is_open(next) && other < std::min(next, plain); ++other) {
        if (is_open(other) && ++tries < most_tries) {
          if (const std::optional<Condition> both = both_of(ways_[next], ways_[other])) {
            add(*both);
          }
        }
      }
    }
  }

  [[nodiscard]] const std::vector<Condition>& all() const { return ways_; }

 private:
  void add(const Condition& way) {
    if (known_.insert(way).second) {
      ways_.push_back(way);
      has_headers_ |= !way.headers.empty();
    }
  }

  void follow(const core::Exchange& exchange, const Condition& so_far) {
    constexpr std::size_t most_visits = 1000;
    if (visited_.size() > most_visits || !visited_.emplace(exchange.name(), so_far).second) {
      return;
    }
    if (exchange.matching() == core::Matching::consistent_hash) {
      follow_hashes(exchange, so_far);
      return;
    }
    for (const core::Binding& binding : exchange.bindings()) {
      const std::optional<Condition> both = both_of(so_far, condition_of(exchange, binding));
      const core::Exchange* next = binding.to_exchange ? vhost_.find_exchange(binding.destination) : nullptr;
      if (both && next != nullptr) {
        follow(*next, *both);
      } else if (both) {
        add(fit_for_dead_letters(vhost_, *both, vhost_.find_queue(binding.destination)));
      }
    }
    if (const core::Exchange* alternate =
            exchange.alternate() ? vhost_.find_exchange(*exchange.alternate()) : nullptr) {
      const std::optional<Probe> stray = probing::stray_probe_for(exchange);
      const std::optional<Condition> unmatched = stray ? both_of(so_far, condition_of(stray->key)) : std::nullopt;
      follow(*alternate, alternate->matching() == core::Matching::fanout ? unmatched.value_or(so_far) : so_far);
    }
  }

  void follow_hashes(const core::Exchange& exchange, const Condition& so_far) {
    std::set<const core::Binding*> reached;
    for (const Probe& probe : probing::probes_for(exchange)) {
      // Each probe's key stands in for the wildcards, so that the message still matches the bindings before this one.
      Condition way = so_far;
      std::ranges::replace_if(
          way.words, [](const std::string& word) { return word == "*" || word == "#"; }, probe.key);
      way.headers.insert(probe.headers.begin(), probe.headers.end());
      const Probe message = message_for(exchange.name(), way);
      for (const core::Binding* binding :
           exchange.match(core::Content(message.exchange, message.key, probing::properties_of(message)))) {
        if (reached.insert(binding).second) {
          add(way);
        }
      }
    }
  }

  const core::VirtualHost& vhost_;
  std::set<std::pair<std::string, Condition>> visited_;
  std::set<Condition> known_;
  std::vector<Condition> ways_;
  bool has_headers_ = false;
};

std::set<std::string> relays_in(const core::VirtualHost& vhost) {
  std::set<std::string> relays;
  for (const auto& queue : vhost.all_queues()) {
    if (const auto& address = queue->settings().dead_letters) {
      relays.insert(address->exchange);
    }
  }
  for (const auto& [name, exchange] : vhost.exchanges()) {
    relays.insert(exchange.alternate().value_or(""));
    for (const core::Binding& binding : exchange.bindings()) {
      relays.insert(binding.to_exchange ? binding.destination : "");
    }
  }
  return relays;
}

}  // namespace

Router::Router(const Topology& topology, const BrokerSpec& spec) : topology_(topology), broker_(host_, spec.limits()) {
  install(topology, broker_);
  for (const std::string& name : topology.vhost_names()) {
    vhosts_[name] = &broker_.vhost(name);
  }
  for (const Topology::Binding& binding : topology.bindings) {
    if (!binding.declaration.to_exchange) {
      bindings_.emplace(Address{binding.vhost, binding.declaration.destination}, &binding.declaration);
    }
  }
}

const core::Queue* Router::find_queue(const Address& queue) const {
  const auto vhost = vhosts_.find(queue.first);
  return vhost != vhosts_.end() ? vhost->second->find_queue(queue.second) : nullptr;
}

Route Router::route(const std::string& vhost, const Probe& message) const {
  Route route{vhost, message};
  if (const auto found = vhosts_.find(vhost); found != vhosts_.end()) {
    for (const core::Queue* queue : queues_for(*found->second, message)) {
      route.queues.insert(queue->name());
      route.dead_ends += has_an_afterlife(*found->second, queue, message) ? 0 : 1;
    }
  }
  return route;
}

std::vector<Route> Router::routes(const std::string& vhost, bool with_overlaps) const {
  const core::VirtualHost& host = *vhosts_.at(vhost);
  const std::set<std::string> relays = relays_in(host);
  std::vector<Route> all;
  for (const auto& [name, exchange] : host.exchanges()) {
    if (name.empty() || exchange.declaration().internal ||
        exchange.declaration().arguments.contains("x-internal-purpose")) {
      continue;
    }
    Ways ways(host, exchange);
    if (with_overlaps) {
      ways.add_overlaps();
    }
    std::set<std::pair<std::string, core::Table>> seen;
    for (const Condition& way : ways.all()) {
      if (const Probe message = message_for(name, way); seen.emplace(message.key, message.headers).second) {
        all.push_back(route(vhost, message));
        all.back().is_relay = relays.contains(name);
      }
    }
  }
  std::erase_if(all, [](const Route& each) { return each.queues.empty(); });
  return all;
}

std::set<std::string> Router::dead_letter_targets(const Address& queue) const {
  const core::Queue* source = find_queue(queue);
  const std::optional<core::DeadLetterAddress> address =
      source != nullptr ? source->settings().dead_letters : std::nullopt;
  if (!address) {
    return {};
  }
  if (address->routing_key) {
    return route(queue.first, {address->exchange, *address->routing_key}).queues;
  }
  // The keys that the queue's messages can have are its name, and those of its bindings.
  std::set<std::string> targets = route(queue.first, {address->exchange, queue.second}).queues;
  const core::VirtualHost& host = *vhosts_.at(queue.first);
  const auto [begin, end] = bindings_.equal_range(queue);
  for (auto at = begin; at != end; ++at) {
    const core::method::Bind& bind = *at->second;
    const Condition way = condition_of(*host.find_exchange(bind.source), {bind.routing_key, "", false, bind.arguments});
    targets.merge(route(queue.first, message_for(address->exchange, fit_for_dead_letters(host, way, source))).queues);
  }
  return targets;
}

const ShovelSpec* Router::shovel_of(const Address& queue) const {
  const auto found = std::ranges::find_if(topology_.shovels, [&](const ShovelSpec& shovel) {
    return shovel.is_modelled && shovel.source.vhost == queue.first && shovel.source_queue() == queue.second;
  });
  return found != topology_.shovels.end() ? &*found : nullptr;
}

}  // namespace brokersim::traffic
