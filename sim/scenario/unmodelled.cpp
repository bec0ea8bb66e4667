#include "sim/scenario/unmodelled.hpp"

#include "core/queue/arguments.hpp"
#include "core/routing/exchange.hpp"
#include "sim/scenario/federation.hpp"

namespace brokersim {
namespace {

constexpr const char* leaves_simulation = "messages that reach it have the fate unmodelled";

bool is_local(const DocumentNode& shovel, const char* uri_key) {
  const DocumentNode* uris = shovel.find(uri_key);
  if (uris == nullptr) {
    return true;
  }
  const std::string& uri = uris->items.empty() ? uris->text : uris->items.front().text;
  const std::size_t scheme = uri.find("://");
  const std::string rest = scheme == std::string::npos ? "" : uri.substr(scheme + 3);
  const std::string host = rest.substr(0, rest.find_first_of(":/"));
  return host.empty() || host == "localhost" || host == "127.0.0.1";
}

/// Marks where the shovel takes messages out of the simulation, and returns a sentence about the effect.
std::string add_shovel(Topology& topology, const std::string& vhost, const std::string& name,
                       const DocumentNode& shovel) {
  // Any source host may be this broker, unless only the source is remote, in which case the shovel brings messages in.
  if (is_local(shovel, "src-uri") || !is_local(shovel, "dest-uri")) {
    const std::string queue_name = shovel.text_of("src-queue");
    for (Topology::Queue& queue : topology.queues) {
      if (queue.vhost == vhost && queue.declaration.queue == queue_name) {
        queue.is_modelled = false;
        return "messages that reach its source queue '" + queue_name + "' have the fate unmodelled";
      }
    }
    const std::string exchange = shovel.text_of("src-exchange");
    const std::vector<std::string> exchanges = topology.exchange_names(vhost);
    if (std::find(exchanges.begin(), exchanges.end(), exchange) != exchanges.end()) {
      const std::string inlet = "(shovel " + name + ")";
      topology.queues.push_back({vhost, {.queue = inlet, .durable = true}, shovel.where, true, false});
      topology.bindings.push_back(
          {vhost,
           {.source = exchange, .destination = inlet, .routing_key = shovel.text_of("src-exchange-key")},
           shovel.where,
           true});
      return "messages that it takes from exchange '" + exchange + "' have the fate unmodelled";
    }
  }
  return "it brings no messages in";
}

}  // namespace

void find_unmodelled(Topology& topology, const std::vector<DocumentNode>& parameters) {
  const auto add = [&](const char* kind, const std::string& vhost, const std::string& name, const std::string& effect) {
    topology.unmodelled.push_back({kind, qualified_name(vhost, name), effect});
  };
  for (Topology::Queue& queue : topology.queues) {
    const auto default_type = topology.default_queue_types.find(queue.vhost);
    const core::method::QueueDeclare declared = core::completed(
        queue.declaration,
        default_type != topology.default_queue_types.end() ? default_type->second : core::QueueType::classic);
    const bool is_stream = core::queue_type_of(declared) == core::QueueType::stream;
    if (is_stream || core::find_as<std::string>(declared.arguments, "x-internal-purpose") == "federation") {
      queue.is_modelled = false;
      add(is_stream ? "stream" : "federation", queue.vhost, declared.queue, leaves_simulation);
    }
  }
  for (const Topology::Exchange& exchange : topology.exchanges) {
    if (const auto& declared = exchange.declaration; core::matching_of(declared) == core::Matching::unmodelled) {
      add(declared.type.starts_with("x-federation") ? "federation" : "exchange_type", exchange.vhost, declared.exchange,
          "an exchange of type " + declared.type + "; " + leaves_simulation);
    }
  }
  for (const Topology::Policy& policy : topology.policies) {
    const core::Table& definition = policy.declaration.definition;
    if (definition.contains("ha-mode")) {
      add("mirroring", policy.vhost, policy.declaration.name,
          "if the node of one of its queues fails in a cluster, the messages there have the fate unmodelled");
    }
    if (federates(definition)) {
      add("federation", policy.vhost, policy.declaration.name, "the links of this policy bring no messages in");
    }
  }
  for (const DocumentNode& parameter : parameters) {
    const std::string vhost = parameter.text_of("vhost", topology.default_vhost);
    const std::string name = parameter.text_of("name");
    const std::string component = parameter.text_of("component");
    if (const DocumentNode* value = parameter.find("value"); value != nullptr && component == "shovel") {
      add("shovel", vhost, name, add_shovel(topology, vhost, name, *value));
    } else if (component.starts_with("federation")) {
      const bool takes_any =
          value != nullptr && component == "federation-upstream" && add_federation_links(topology, vhost, name, *value);
      add("federation", vhost, name,
          takes_any ? "messages that its links would take have the fate unmodelled"
                    : "this upstream brings no messages in");
    } else {
      add("parameter", vhost, name, "a parameter of " + component + ", which has no effect here");
    }
  }
}

}  // namespace brokersim
