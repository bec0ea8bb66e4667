#include "sim/jobs/serve/definitions_export.hpp"

#include "sim/jobs/wire/endpoint.hpp"

namespace brokersim::serve {
namespace {

Json object_from(const core::Table& table) { return table.empty() ? Json::object() : json_of(core::Value{table}); }

Json values_in(const std::map<std::pair<std::string, std::string>, Json>& objects) {
  Json list = Json::array();
  for (const auto& [key, object] : objects) {
    list.push_back(object);
  }
  return list;
}

}  // namespace

void DeclaredTopology::add(const core::Broker& broker) {
  for (const auto& [vhost_name, vhost] : broker.vhosts()) {
    for (const auto& queue : vhost.all_queues()) {
      add(vhost, queue->declaration());
    }
    for (const auto& [name, exchange] : vhost.exchanges()) {
      add(vhost, exchange.declaration());
      bindings_[{vhost_name, name}].insert(exchange.bindings().begin(), exchange.bindings().end());
    }
  }
}

void DeclaredTopology::add(const core::VirtualHost& vhost, const core::method::ExchangeDeclare& exchange) {
  const std::string& name = exchange.exchange;
  if (!exchange.passive && !name.empty() && !name.starts_with("amq.") && name != wire::control_exchange) {
    exchanges_[{vhost.name(), name}] = {{"name", name},
                                        {"vhost", vhost.name()},
                                        {"type", exchange.type},
                                        {"durable", exchange.durable},
                                        {"auto_delete", exchange.auto_delete},
                                        {"internal", exchange.internal},
                                        {"arguments", object_from(exchange.arguments)}};
  }
}

void DeclaredTopology::add(const core::VirtualHost& vhost, const core::method::QueueDeclare& queue) {
  const core::Queue* live = vhost.find_queue(queue.queue);
  if (live != nullptr && live->owner() == nullptr && !queue.queue.starts_with("amq.")) {
    const core::method::QueueDeclare& it = live->declaration();
    queues_[{vhost.name(), it.queue}] = {
        {"name", it.queue},      {"vhost", vhost.name()},         {"type", name_of(live->type())},
        {"durable", it.durable}, {"auto_delete", it.auto_delete}, {"arguments", object_from(it.arguments)}};
  }
}

void DeclaredTopology::add(const core::VirtualHost& vhost, const core::method::Bind& binding) {
  if (!binding.unbind && (binding.to_exchange || queues_.contains({vhost.name(), binding.destination}))) {
    bindings_[{vhost.name(), binding.source}].insert(
        {binding.routing_key, binding.destination, binding.to_exchange, binding.arguments});
  }
}

Json DeclaredTopology::describe(const core::Broker& broker, core::Version version) const {
  constexpr std::array scopes{"all", "exchanges", "queues", "classic_queues", "quorum_queues", "streams"};
  Json vhosts = Json::array();
  Json policies = Json::array();
  Json parameters = Json::array();
  for (const auto& [name, vhost] : broker.vhosts()) {
    vhosts.push_back({{"name", name}, {"metadata", {{"default_queue_type", name_of(vhost.default_queue_type())}}}});
    for (const core::Policy& policy : vhost.policies().all()) {
      Json value{{"pattern", policy.pattern.source()},
                 {"apply-to", scopes.at(static_cast<std::size_t>(policy.scope))},
                 {"definition", object_from(policy.definition)},
                 {"priority", policy.priority}};
      Json entry{{"vhost", name}, {"name", policy.name}};
      entry.update(policy.is_operator_policy ? Json{{"component", "operator_policy"}, {"value", value}} : value);
      (policy.is_operator_policy ? parameters : policies).push_back(std::move(entry));
    }
  }
  Json bindings = Json::array();
  for (const auto& [source, of_source] : bindings_) {
    for (const core::Binding& binding : of_source) {
      if (binding.to_exchange || queues_.contains({source.first, binding.destination})) {
        bindings.push_back({{"source", source.second},
                            {"vhost", source.first},
                            {"destination", binding.destination},
                            {"destination_type", binding.to_exchange ? "exchange" : "queue"},
                            {"routing_key", binding.key},
                            {"arguments", object_from(binding.arguments)}});
      }
    }
  }
  return {{"rabbit_version", std::string(name_of(version)) + ".0"},
          {"vhosts", vhosts},
          {"parameters", parameters},
          {"policies", policies},
          {"queues", values_in(queues_)},
          {"exchanges", values_in(exchanges_)},
          {"bindings", bindings}};
}

}  // namespace brokersim::serve
