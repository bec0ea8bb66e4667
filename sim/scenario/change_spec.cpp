#include "sim/scenario/change_spec.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "sim/scenario/entry_builder.hpp"
#include "sim/scenario/topology_keys.hpp"

namespace brokersim {
namespace {

using ChangeKind = ChangeSpec::Kind;

Keys node_keys(ChangeSpec& change) {
  return {
      key("for", change.downtime, formats::duration(), "10s", "How long each node is down."),
      key("pause", change.pause, formats::duration(), "10s", "The wait between one node's return and the next stop.")};
}

Keys action_keys(ChangeKind kind, ChangeSpec& change) {
  using namespace formats;
  const auto named = [&](const char* help) { return key("name", change.name, short_text(), required, help); };
  const Key if_unused =
      key("if_unused", change.if_unused, flag(), "false", "The broker refuses the deletion if it is in use.");
  const Format<std::vector<std::string>> one_name{
      "text", [](const DocumentNode& node) { return std::vector{short_text().parse(node)}; }};
  switch (kind) {
    case ChangeKind::declare_queue: return declaration_keys(change.queue);
    case ChangeKind::delete_queue:
      return {named("The queue."), vhost_key(change.vhost),
              key("if_empty", change.if_empty, flag(), "false",
                  "The broker refuses the deletion if the queue has a ready message."),
              if_unused};
    case ChangeKind::declare_exchange: return keys_of(change.exchange);
    case ChangeKind::delete_exchange: return {named("The exchange."), vhost_key(change.vhost), if_unused};
    case ChangeKind::bind:
    case ChangeKind::unbind: return keys_of(change.binding);
    case ChangeKind::set_policy: return keys_of(change.policy);
    case ChangeKind::clear_policy: return {named("The policy."), vhost_key(change.vhost)};
    case ChangeKind::shovel:
      return {key("from", change.name, short_text(), required, "The queue that it empties."),
              key("to", change.destinations, one_name, required, "The queue that it publishes to."),
              vhost_key(change.vhost),
              key("ack_mode", change.ack_mode, choice<ShovelSpec::AckMode>(shovel_ack_modes()), "on-confirm",
                  "When it acknowledges a delivery."),
              key("prefetch", change.prefetch, integer(0, 0xFFFF), "1000", "The most unacknowledged deliveries.")};
    case ChangeKind::scale_consumer:
      return {named("The consumer."),
              key("instances", change.instances, integer(0, 10'000), required, "How many it has afterwards.")};
    case ChangeKind::move_consumer:
      return {named("The consumer."),
              key("to", change.destinations, names("name or list"), required, "Its queues afterwards."),
              key("for", change.downtime, duration(), "0", "How long its processes are down.")};
    case ChangeKind::rolling_restart: return node_keys(change);
    case ChangeKind::upgrade:
      return joined({key("version", change.version, release_format(), required, "The new version.")},
                    node_keys(change));
  }
  return {};
}

/// `short_for` is the key whose value may stand in place of the mapping.
Key action(ChangeSpec& change, ChangeKind kind, const char* help, const char* short_for = nullptr) {
  const auto read = [&change, kind, short_for](const DocumentNode& node) {
    if (change.where) {
      throw node.error(fmt::format("a step does one thing, and this has {} and {}. Write a step for each",
                                   name_of(change.kind), node.key));
    }
    change.kind = kind;
    change.where = node.where;
    const bool is_short = short_for != nullptr && node.kind == DocumentNode::Kind::scalar;
    read_keys(is_short ? EntryBuilder(node).put(short_for, node).node() : node, action_keys(kind, change));
    if (kind == ChangeKind::declare_queue || kind == ChangeKind::declare_exchange || kind == ChangeKind::set_policy) {
      check_written_names(node,
                          kind == ChangeKind::declare_queue      ? "queues"
                          : kind == ChangeKind::declare_exchange ? "exchanges"
                                                                 : "policies",
                          nullptr);
    }
  };
  return {name_of(kind), short_for != nullptr ? "text or mapping" : "mapping", unset, help, read, [kind] {
            ChangeSpec example;
            return action_keys(kind, example);
          }};
}

}  // namespace

const char* name_of(ChangeSpec::Kind kind) {
  constexpr std::array names{"declare_queue", "delete_queue",   "declare_exchange", "delete_exchange",
                             "bind",          "unbind",         "set_policy",       "clear_policy",
                             "shovel",        "scale_consumer", "move_consumer",    "rolling_restart",
                             "upgrade"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string ChangeSpec::text() const {
  const std::string object = qualified_name(vhost, name);
  const core::method::Bind& bind = binding.declaration;
  const std::string with_key = bind.routing_key.empty() ? "" : " with the key '" + bind.routing_key + "'";
  switch (kind) {
    case Kind::declare_queue: return fmt::format("declare queue '{}'", object);
    case Kind::delete_queue: return fmt::format("delete queue '{}'", object);
    case Kind::declare_exchange: return fmt::format("declare exchange '{}'", object);
    case Kind::delete_exchange: return fmt::format("delete exchange '{}'", object);
    case Kind::bind: return fmt::format("bind '{}' to '{}'{}", object, bind.source, with_key);
    case Kind::unbind: return fmt::format("unbind '{}' from '{}'{}", object, bind.source, with_key);
    case Kind::set_policy: return fmt::format("set policy '{}'", object);
    case Kind::clear_policy: return fmt::format("clear policy '{}'", object);
    case Kind::shovel: return fmt::format("shovel '{}' into '{}'", object, destinations.front());
    case Kind::scale_consumer:
      return fmt::format("scale consumer '{}' to {} instance{}", name, instances, instances == 1 ? "" : "s");
    case Kind::move_consumer: return fmt::format("move consumer '{}' to '{}'", name, fmt::join(destinations, "', '"));
    case Kind::rolling_restart: return "restart the nodes in turn";
    case Kind::upgrade: break;
  }
  return "upgrade to " + version;
}

Keys keys_of(ChangeSpec& change) {
  using enum ChangeSpec::Kind;
  return {key("name", change.label, formats::text(), unset, "A name to use in `--set` paths and in results."),
          key("at", change.at, formats::duration(), unset, "When the step begins, even if others are not done."),
          key("after", change.after, formats::duration(), unset,
              {"In place of `at`, the wait from the end of the step before.", "0"}),
          action(change, declare_queue, "Declares a queue.", "name"),
          action(change, delete_queue, "Deletes a queue, with its messages and bindings.", "name"),
          action(change, declare_exchange, "Declares an exchange.", "name"),
          action(change, delete_exchange, "Deletes an exchange, with its bindings.", "name"),
          action(change, bind, "Adds a binding."),
          action(change, unbind, "Removes a binding."),
          action(change, set_policy, "Adds a policy, or replaces the one of that name."),
          action(change, clear_policy, "Removes a policy.", "name"),
          action(change, shovel, "Moves messages from one queue to another, until the first is empty."),
          action(change, scale_consumer, "Starts or stops instances of a consumer."),
          action(change, move_consumer, "Restarts a consumer on other queues."),
          action(change, rolling_restart, "Restarts one node after the other."),
          action(change, upgrade, "A rolling restart onto another version of RabbitMQ.", "version")};
}

}  // namespace brokersim
