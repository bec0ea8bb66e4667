#include "sim/scenario/topology_keys.hpp"

#include "core/queue/arguments.hpp"
#include "sim/scenario/policy_keys.hpp"

namespace brokersim {
namespace {

const Format<core::Table>& settings_format() {
  static const Format<core::Table> format{"mapping", read_settings};
  return format;
}

Keys own_keys(Topology::Exchange& exchange) {
  auto& declared = exchange.declaration;
  return {key("name", declared.exchange, formats::short_text(), required, "Its name."),
          key("type", declared.type, formats::text(), "direct",
              "direct, fanout, topic, headers, x-delayed-message or x-consistent-hash."),
          key("durable", declared.durable, formats::flag(), "true",
              "If false, a restart deletes the exchange when `broker.metadata_store` is `mnesia`."),
          key("auto_delete", declared.auto_delete, formats::flag(), "false", "Deleted with its last binding."),
          key("internal", declared.internal, formats::flag(), "false", "Clients may not publish to it."),
          key("arguments", declared.arguments, settings_format(), unset, "Such as `alternate-exchange`.")};
}

Keys own_keys(Topology::Queue& queue) {
  auto& declared = queue.declaration;
  return {key("name", declared.queue, formats::short_text(), required, "Its name."),
          key("durable", declared.durable, formats::flag(), "true", "Survives a restart."),
          key("auto_delete", declared.auto_delete, formats::flag(), "false", "Deleted with its last consumer."),
          key("arguments", declared.arguments, settings_format(), unset,
              "RabbitMQ's `x-` arguments, with times in milliseconds. `x-queue-type` sets the type.")};
}

Keys own_keys(Topology::Binding& binding) {
  auto& declared = binding.declaration;
  return {key("source", declared.source, formats::short_text(), required, "The exchange that the binding starts from."),
          key("destination", declared.destination, formats::short_text(), required,
              "The queue or exchange that it leads to."),
          key("destination_type", declared.to_exchange, formats::choice<bool>({"queue", "exchange"}), "queue",
              "Whether `destination` names a queue or an exchange."),
          key("routing_key", declared.routing_key, formats::short_text(), unset,
              "The binding key. Quote one that starts with `#` or `*`."),
          key("arguments", declared.arguments, formats::table(), unset, "The conditions of a headers exchange.")};
}

Keys own_keys(Topology::Policy& policy) { return policy_keys(policy.declaration, "apply-to"); }

Keys backlog_keys(BacklogSpec& backlog) {
  return {key("messages", backlog.messages, formats::integer(0, 40'000'000), required,
              "How many messages the queue starts with."),
          key("size", backlog.size, formats::random_size(), unset,
              {"The size of each body.", "that of the messages that are published to the queue, or else 1KiB"})};
}

Key backlog_key(BacklogSpec& backlog) {
  const auto read = [&backlog](const DocumentNode& node) {
    const Keys keys = backlog_keys(backlog);
    node.kind == DocumentNode::Kind::map ? read_keys(node, keys) : keys.front().read(node);
  };
  return {
      "backlog", "integer or mapping", unset, {"Persistent messages that it holds at the start.", "none"}, read, [] {
        BacklogSpec example;
        return backlog_keys(example);
      }};
}

Key remove_key() { return {"remove", "boolean", unset, "Removes the imported object from the scenario.", read_flag}; }

template <typename Object>
Key list_key(std::string_view name, Help help) {
  return {name, "list", unset, help, items_of, [] {
            Object example;
            return with_scenario_keys(keys_of(example));
          }};
}

void check_argument_names(const DocumentNode& entry, const std::vector<std::string>& known) {
  const DocumentNode* arguments = entry.find("arguments");
  if (arguments == nullptr) {
    return;
  }
  for (const DocumentNode& argument : arguments->items) {
    if (arguments->kind == DocumentNode::Kind::map &&
        std::find(known.begin(), known.end(), argument.key) == known.end()) {
      throw argument.error("unknown argument '" + argument.key + "'. " + suggestion(argument.key, known));
    }
  }
}

}  // namespace

Key vhost_key(std::string& vhost) {
  return key("vhost", vhost, formats::text(), unset, {"", "the only vhost of the definitions, or `/`"});
}

Keys keys_of(Topology::Exchange& exchange) { return joined(own_keys(exchange), {vhost_key(exchange.vhost)}); }
Keys declaration_keys(Topology::Queue& queue) { return joined(own_keys(queue), {vhost_key(queue.vhost)}); }
Keys keys_of(Topology::Queue& queue) { return joined(declaration_keys(queue), {backlog_key(queue.backlog)}); }
Keys keys_of(Topology::Binding& binding) { return joined(own_keys(binding), {vhost_key(binding.vhost)}); }
Keys keys_of(Topology::Policy& policy) { return joined(own_keys(policy), {vhost_key(policy.vhost)}); }

Keys with_scenario_keys(Keys shared) {
  return joined(std::move(shared),
                {remove_key(), {"description", "text", unset, "A note for readers, which has no effect.", read_text}});
}

Keys parameter_keys() {
  return {{"name", "text", required, "Its name.", read_text},
          {"vhost", "text", unset, "Its vhost.", read_text},
          {"component", "text", unset, "`operator_policy`, `shovel`, or others that are not modelled.", read_text},
          {"value", "mapping", unset, "The keys of a policy, or [those of a shovel](shovels.md#keys).", read_table},
          {"node", "text", unset, {"Where a shovel runs.", "`node1`"}, read_text},
          {"start", "time", unset, {"When a shovel is created.", "with the run"}, read_duration},
          remove_key()};
}

void check_written_names(const DocumentNode& entry, std::string_view list, const DocumentNode* imported) {
  if (list == "queues" && entry.find("arguments") == nullptr) {
    return;
  }
  std::vector<std::string> known;
  if (const DocumentNode* inherited = imported != nullptr ? imported->find("arguments") : nullptr) {
    for (const DocumentNode& argument : inherited->items) {
      known.push_back(argument.key);
    }
  }
  if (list == "queues") {
    for (const std::string_view name : core::known_queue_arguments()) {
      known.emplace_back(name);
    }
    check_argument_names(entry, known);
  } else if (list == "exchanges") {
    known.insert(known.end(), {"alternate-exchange", "x-delayed-type", "hash-header", "hash-property"});
    check_argument_names(entry, known);
    if (const DocumentNode* type = entry.find("type");
        type != nullptr && (imported == nullptr || imported->text_of("type") != type->text)) {
      formats::read_choice(*type, exchange_types());
    }
  } else if (const DocumentNode* definition = entry.find("definition");
             definition != nullptr && definition->kind == DocumentNode::Kind::map) {
    check_policy_key_names(*definition);
  }
}

Keys topology_keys() {
  return {list_key<Topology::Exchange>("exchanges", "Exchanges, as in definitions.json."),
          list_key<Topology::Queue>("queues", "Queues, as in definitions.json."),
          list_key<Topology::Binding>("bindings", "Bindings, as in definitions.json."),
          list_key<Topology::Policy>("policies", "Policies, as in definitions.json."),
          {"parameters", "list", unset, "Operator policies and shovels, as in definitions.json.", items_of,
           parameter_keys}};
}

const std::vector<std::string>& exchange_types() {
  static const std::vector<std::string> types{"direct",           "fanout", "topic", "headers", "x-delayed-message",
                                              "x-consistent-hash"};
  return types;
}

}  // namespace brokersim
