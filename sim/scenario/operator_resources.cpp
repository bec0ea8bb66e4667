#include "sim/scenario/operator_resources.hpp"

#include <fmt/format.h>

#include <set>

#include "sim/scenario/entry_builder.hpp"
#include "sim/scenario/shovel_spec.hpp"

namespace brokersim {
namespace {

// The operator takes `durable` for false if it is left out, unlike an import.
DocumentNode queue_of(const DocumentNode& spec) {
  EntryBuilder arguments(spec);
  if (const DocumentNode* given = spec.find("arguments")) {
    static_cast<void>(read_table(*given));
    for (const DocumentNode& argument : given->items) {
      arguments.put(argument.key, argument);
    }
  }
  if (!spec.text_of("type").empty()) {
    arguments.copy("x-queue-type", "type");
  }
  EntryBuilder queue(spec);
  return queue.named()
      .flag("durable", "durable")
      .flag("auto_delete", "autoDelete")
      .put("arguments", arguments.node())
      .node();
}

DocumentNode exchange_of(const DocumentNode& spec) {
  EntryBuilder exchange(spec);
  exchange.named().text("type", "direct").copy("type").copy("arguments");
  return exchange.flag("durable", "durable").flag("auto_delete", "autoDelete").node();
}

DocumentNode binding_of(const DocumentNode& spec) {
  EntryBuilder binding(spec);
  binding.named().copy("source").copy("destination").copy("destination_type", "destinationType");
  return binding.text("routing_key", spec.text_of("routingKey")).copy("arguments").node();
}

DocumentNode policy_of(const DocumentNode& spec, const char* usual_scope) {
  EntryBuilder policy(spec);
  policy.named().copy("pattern").text("apply-to", usual_scope).copy("apply-to", "applyTo");
  return policy.copy("priority").copy("definition").node();
}

DocumentNode parameter_of(const DocumentNode& spec, const char* component, DocumentNode value) {
  return EntryBuilder(spec).named().text("component", component).put("value", std::move(value)).node();
}

/// A shovel's URIs are in a Secret. So it may read from this broker, and may publish to any other.
DocumentNode shovel_of(const DocumentNode& spec) {
  EntryBuilder shovel(spec);
  shovel.text("src-uri", "amqp://unknown/(unknown)").text("dest-uri", "amqp://unknown/(unknown)");
  ShovelSpec example;
  for (const Key& key : keys_of(example)) {
    // The operator spells src-queue as srcQueue.
    std::string field(key.name);
    for (std::size_t dash = field.find('-'); dash != std::string::npos; dash = field.find('-')) {
      field.replace(dash, 2, 1, static_cast<char>(std::toupper(field[dash + 1])));
    }
    shovel.copy(std::string(key.name), field);
  }
  return shovel.node();
}

DocumentNode vhost_of(const DocumentNode& spec) {
  const DocumentNode metadata = EntryBuilder(spec).copy("default_queue_type", "defaultQueueType").node();
  return EntryBuilder(spec).copy("name").put("metadata", metadata).node();
}

/// A super stream is an exchange with a stream for each partition.
void add_super_stream(const DocumentNode& spec, DocumentNode& definitions) {
  constexpr std::int64_t most_partitions = 1000;
  std::vector<std::string> keys;
  if (const DocumentNode* given = spec.find("routingKeys")) {
    keys = formats::names("list of routing keys").parse(*given);
  } else {
    const DocumentNode* partitions = spec.find("partitions");
    for (std::int64_t index = partitions != nullptr ? read_integer(*partitions, 1, most_partitions) : 3; index > 0;) {
      keys.insert(keys.begin(), std::to_string(--index));
    }
  }
  const std::string name = spec.text_of("name");
  const DocumentNode arguments = EntryBuilder(spec).text("x-queue-type", "stream").node();
  list_of(definitions, "exchanges").push_back(EntryBuilder(spec).named().text("type", "direct").node());
  for (const std::string& key : keys) {
    const std::string stream = fmt::format("{}-{}", name, key);
    list_of(definitions, "queues")
        .push_back(EntryBuilder(spec).named().text("name", stream).put("arguments", arguments).node());
    EntryBuilder binding(spec);
    binding.named().text("source", name).text("destination", stream).text("destination_type", "queue");
    list_of(definitions, "bindings").push_back(binding.text("routing_key", key).node());
  }
}

void add_resource(const DocumentNode& resource, DocumentNode& definitions) {
  static const std::vector<std::string> kinds{
      "Vhost",      "Exchange",    "Queue", "Binding",    "Policy",          "OperatorPolicy",    "Shovel",
      "Federation", "SuperStream", "User",  "Permission", "TopicPermission", "SchemaReplication", "RabbitmqCluster"};
  const std::string kind = resource.text_of("kind");
  if (std::find(kinds.begin(), kinds.end(), kind) == kinds.end()) {
    throw resource.error(fmt::format("the operators have no kind '{}'. {}", kind, suggestion(kind, kinds)));
  }
  const DocumentNode blank{.kind = DocumentNode::Kind::map, .where = resource.where};
  const DocumentNode& spec = resource.find("spec") != nullptr ? *resource.find("spec") : blank;
  const auto add = [&](const char* list, DocumentNode entry) {
    list_of(definitions, list).push_back(std::move(entry));
  };
  if (kind == "Queue") {
    add("queues", queue_of(spec));
  } else if (kind == "Exchange") {
    add("exchanges", exchange_of(spec));
  } else if (kind == "Binding") {
    add("bindings", binding_of(spec));
  } else if (kind == "Policy") {
    add("policies", policy_of(spec, "all"));
  } else if (kind == "OperatorPolicy") {
    add("parameters", parameter_of(spec, "operator_policy", policy_of(spec, "queues")));
  } else if (kind == "Shovel") {
    add("parameters", parameter_of(spec, "shovel", shovel_of(spec)));
  } else if (kind == "Federation") {
    add("parameters",
        parameter_of(spec, "federation-upstream", EntryBuilder(spec).copy("exchange").copy("queue").node()));
  } else if (kind == "Vhost") {
    add("vhosts", vhost_of(spec));
  } else if (kind == "SuperStream") {
    add_super_stream(spec, definitions);
  }
}

/// If clusters were mixed, the objects of one would hide that another lacks them.
void require_one_cluster(const std::vector<const DocumentNode*>& resources) {
  std::string first_name;
  std::string first_namespace;
  for (const DocumentNode* resource : resources) {
    const DocumentNode* spec = resource->find("spec");
    const DocumentNode* cluster = spec != nullptr ? spec->find("rabbitmqClusterReference") : nullptr;
    if (cluster == nullptr) {
      continue;
    }
    const auto require_same = [&](std::string& first, const std::string& value, const char* what) {
      if (!first.empty() && !value.empty() && first != value) {
        throw cluster->error(fmt::format(
            "this resource is for the {} '{}', and an earlier one for '{}'; give those of one cluster at a time", what,
            value, first));
      }
      first = first.empty() ? value : first;
    };
    const DocumentNode* metadata = resource->find("metadata");
    require_same(first_name, cluster->text_of("name"), "cluster");
    require_same(first_namespace,
                 cluster->text_of("namespace", metadata != nullptr ? metadata->text_of("namespace") : ""), "namespace");
  }
}

/// A vhost often has its resource in another file, and the operator waits for it.
void add_other_vhosts(DocumentNode& definitions) {
  std::set<std::string> names;
  for (const DocumentNode& list : definitions.items) {
    for (const DocumentNode& entry : list.items) {
      names.insert(entry.text_of("vhost", "/"));
    }
  }
  if (DocumentNode* vhosts = definitions.find("vhosts")) {
    for (const DocumentNode& vhost : vhosts->items) {
      names.erase(vhost.text_of("name"));
    }
    for (const std::string& name : names) {
      vhosts->items.push_back(EntryBuilder(definitions).text("name", name).node());
    }
  }
}

}  // namespace

bool is_operator_resource(const DocumentNode& node) {
  // A reference to a resource, as in `ownerReferences`, has its `name` beside its kind.
  return node.text_of("apiVersion").starts_with("rabbitmq.com/") && node.find("items") == nullptr &&
         node.find("name") == nullptr;
}

DocumentNode definitions_of_resources(const std::vector<const DocumentNode*>& resources) {
  require_one_cluster(resources);
  DocumentNode definitions{.kind = DocumentNode::Kind::map, .where = resources.front()->where};
  for (const DocumentNode* resource : resources) {
    add_resource(*resource, definitions);
  }
  add_other_vhosts(definitions);
  return definitions;
}

}  // namespace brokersim
