#include "sim/world/publishers/message_ids.hpp"

#include <deque>
#include <set>

#include "core/support/hash.hpp"

namespace brokersim {
namespace {

std::string hashed_property(const core::method::ExchangeDeclare& exchange) {
  return core::matching_of(exchange) == core::Matching::consistent_hash
             ? core::find_as<std::string>(exchange.arguments, "hash-property").value_or("")
             : "";
}

/// Adds the property that the exchange hashes, and returns `way` with the destination mixed in.
std::uint64_t pass_hash(const core::Exchange& exchange, std::uint64_t id, std::int64_t seconds, std::uint64_t way,
                        core::Table& properties) {
  const std::string name = hashed_property(exchange.declaration());
  const core::Value& value = properties[name] =
      name == "timestamp" ? core::Value{seconds} : core::Value{std::to_string(mix(hash_text(name), id))};
  const core::Binding* binding = exchange.binding_for(&value);
  return mix(way, binding != nullptr ? hash_text(binding->destination) : 0);
}

}  // namespace

// The variants come from the scenario's topology, because the broker may lack bindings that a fault adds later.
MessageIds::MessageIds(const Topology& topology, core::Broker& broker, const std::string& vhost) {
  constexpr std::size_t most_variants = 4096;
  constexpr std::uint64_t most_tries = 100'000;
  constexpr std::uint64_t tries_for_each_bucket = 20;
  std::set<std::string_view> vhosts{vhost};
  for (const ShovelSpec& shovel : topology.shovels) {
    if (shovel.is_modelled) {
      vhosts.insert(shovel.destination.vhost);
    }
  }
  std::deque<core::Exchange> complete;
  std::uint64_t tries = tries_for_each_bucket;
  for (const Topology::Exchange& exchange : topology.exchanges) {
    if (!vhosts.contains(exchange.vhost) || hashed_property(exchange.declaration).empty()) {
      continue;
    }
    exchanges_.emplace_back(&broker.vhost(exchange.vhost), exchange.declaration.exchange);
    core::Exchange& copy = complete.emplace_back(exchange.declaration);
    for (const Topology::Binding& binding : topology.bindings) {
      if (const auto& bind = binding.declaration; binding.vhost == exchange.vhost && bind.source == copy.name()) {
        copy.bind({bind.routing_key, bind.destination, bind.to_exchange, bind.arguments});
      }
    }
    tries = std::min(tries * std::clamp<std::uint64_t>(copy.buckets(), 1, most_tries), most_tries);
  }
  for (std::uint64_t id = 0; id < tries && variants_.size() < most_variants; ++id) {
    core::Table properties;
    std::uint64_t way = 0;
    for (const core::Exchange& exchange : complete) {
      way = pass_hash(exchange, id, static_cast<std::int64_t>(id), way, properties);
    }
    if (ways_.try_emplace(way, variants_.size()).second) {
      variants_.push_back(std::move(properties));
    }
  }
}

std::uint32_t MessageIds::variant_of(std::uint64_t id, Time produced_at) const {
  core::Table properties;
  std::uint64_t way = 0;
  for (const auto& [vhost, name] : exchanges_) {
    if (const core::Exchange* exchange = vhost->find_exchange(name)) {
      way = pass_hash(*exchange, id, produced_at / second, way, properties);
    }
  }
  const auto known = ways_.find(way);
  return known != ways_.end() ? known->second : static_cast<std::uint32_t>(id % variants_.size());
}

}  // namespace brokersim
