#include "sim/scenario/federation.hpp"

#include <boost/algorithm/string/replace.hpp>

namespace brokersim {
namespace {

/// The vhost that an upstream's first URI names.
std::string upstream_vhost(const DocumentNode& upstream) {
  const DocumentNode* uris = upstream.find("uri");
  const std::string uri = uris == nullptr ? "" : uris->items.empty() ? uris->text : uris->items.front().text;
  const std::size_t scheme = uri.find("://");
  const std::size_t path = scheme == std::string::npos ? scheme : uri.find('/', scheme + 3);
  if (path == std::string::npos) {
    return "/";
  }
  return boost::ireplace_all_copy(uri.substr(path + 1, uri.find('?', path) - path - 1), "%2f", "/");
}

}  // namespace

bool federates(const core::Table& definition) {
  return definition.contains("federation-upstream") || definition.contains("federation-upstream-set") ||
         definition.contains("federation-upstream-pattern");
}

bool add_federation_links(Topology& topology, const std::string& vhost, const std::string& name,
                          const DocumentNode& upstream) {
  core::Policies policies;
  for (const Topology::Policy& policy : topology.policies) {
    if (policy.vhost == vhost) {
      policies.set(policy.declaration);
    }
  }
  const std::string source_vhost = upstream_vhost(upstream);
  // The name that a federated object has upstream; empty if it has no link, or would be its own upstream.
  const auto source_of = [&](const core::PolicyTarget& target) {
    const core::Table definition = policies.definition_for(target);
    const bool is_linked =
        federates(definition) && core::find_as<std::string>(definition, "federation-upstream").value_or(name) == name;
    const std::string source = upstream.text_of(target.queue_type ? "queue" : "exchange", std::string(target.name));
    return is_linked && (source_vhost != vhost || source != target.name) ? source : "";
  };

  bool takes_any = false;
  for (const std::string& queue : topology.queue_names(vhost)) {
    const std::string source = source_of({queue, core::QueueType::classic});
    for (std::size_t index = 0; index < topology.queues.size() && !source.empty(); ++index) {
      if (Topology::Queue& each = topology.queues[index];
          each.vhost == source_vhost && each.declaration.queue == source) {
        each.is_modelled = false;
        takes_any = true;
      }
    }
  }

  // A link copies the bindings of its federated exchange to the upstream exchange.
  const std::vector<std::string> sources = topology.exchange_names(source_vhost);
  const std::string inlet = "(federation " + qualified_name(vhost, name) + ")";
  std::vector<Topology::Binding> repeated;
  for (const Topology::Binding& binding : topology.bindings) {
    const core::method::Bind& own = binding.declaration;
    const std::string source = binding.vhost == vhost ? source_of({own.source, std::nullopt}) : "";
    if (!source.empty() && std::find(sources.begin(), sources.end(), source) != sources.end()) {
      repeated.push_back(
          {source_vhost,
           {.source = source, .destination = inlet, .routing_key = own.routing_key, .arguments = own.arguments},
           upstream.where,
           true});
    }
  }
  if (!repeated.empty()) {
    topology.queues.push_back({source_vhost, {.queue = inlet, .durable = true}, upstream.where, true, false});
    topology.bindings.insert(topology.bindings.end(), repeated.begin(), repeated.end());
  }
  return takes_any || !repeated.empty();
}

}  // namespace brokersim
