#include "sim/scenario/unmodelled.hpp"

#include "core/queue/arguments.hpp"
#include "core/routing/exchange.hpp"
#include "sim/scenario/federation.hpp"
#include "sim/scenario/queue_refusals.hpp"

namespace brokersim {
namespace {

constexpr const char* leaves_simulation = "messages that reach it have the fate unmodelled";

}  // namespace

void find_unmodelled(Topology& topology, const std::vector<DocumentNode>& parameters) {
  const auto add = [&](const char* kind, const std::string& vhost, const std::string& name, const std::string& effect) {
    topology.unmodelled.push_back({kind, qualified_name(vhost, name), effect});
  };
  for (Topology::Queue& queue : topology.queues) {
    const core::method::QueueDeclare declared = stored_declaration(topology, queue);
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
    if (component.starts_with("federation")) {
      const DocumentNode* value = parameter.find("value");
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
