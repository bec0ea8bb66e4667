#include "sim/scenario/topology_change.hpp"

#include "core/queue/arguments.hpp"
#include "sim/scenario/install.hpp"

namespace brokersim {
namespace {

void delete_live_queue(const ChangeSpec& change, core::VirtualHost& vhost) {
  if (core::Queue* queue = vhost.find_queue(change.name)) {
    queue->check_delete({.if_unused = change.if_unused, .if_empty = change.if_empty});
    vhost.delete_queue(*queue);
  }
}

void delete_live_exchange(const ChangeSpec& change, core::VirtualHost& vhost) {
  check_declarable(change.name);
  if (const core::Exchange* exchange = vhost.find_exchange(change.name);
      exchange != nullptr && change.if_unused && !exchange->bindings().empty()) {
    throw core::AmqpError(core::ReplyCode::precondition_failed, "exchange '" + change.name + "' in use");
  }
  vhost.delete_exchange(change.name);
}

void set_live_policy(const core::Policy& policy, core::VirtualHost& vhost, const core::BrokerConfig& limits) {
  if (!limits.has_mirroring && policy.definition.contains("ha-mode")) {
    throw core::AmqpError(core::ReplyCode::precondition_failed,
                          "Validation failed: [ha-mode] are not recognised policy settings");
  }
  vhost.set_policy(policy);
}

bool is_same(const core::method::Bind& one, const core::method::Bind& other) {
  return std::tie(one.source, one.destination, one.to_exchange, one.routing_key, one.arguments) ==
         std::tie(other.source, other.destination, other.to_exchange, other.routing_key, other.arguments);
}

}  // namespace

void carry_out(const ChangeSpec& change, core::VirtualHost& vhost, const core::BrokerConfig& limits) {
  using enum ChangeSpec::Kind;
  if (change.kind == declare_queue) {
    const core::Queue* existing = vhost.find_queue(change.name);
    check_declarable(change.name);
    core::check_for_version(core::completed(change.queue.declaration, vhost.default_queue_type()),
                            existing != nullptr ? &existing->declaration() : nullptr, limits);
    vhost.declare_queue(change.queue.declaration);
  } else if (change.kind == delete_queue) {
    delete_live_queue(change, vhost);
  } else if (change.kind == declare_exchange) {
    check_declarable(change.name);
    vhost.declare_exchange(change.exchange.declaration);
  } else if (change.kind == delete_exchange) {
    delete_live_exchange(change, vhost);
  } else if (change.kind == bind || change.kind == unbind) {
    if (change.binding.declaration.source.empty()) {
      throw core::AmqpError(core::ReplyCode::access_refused, "operation not permitted on the default exchange");
    }
    vhost.bind(change.binding.declaration);
  } else if (change.kind == set_policy) {
    set_live_policy(change.policy.declaration, vhost, limits);
  } else if (change.kind == clear_policy) {
    vhost.clear_policy(change.name);
  }
}

bool carry_out(const ChangeSpec& change, Topology& topology) {
  using enum ChangeSpec::Kind;
  const auto remove = [&](auto& objects, auto is_meant) {
    return std::erase_if(
               objects, [&](const auto& each) { return each.vhost == change.vhost && is_meant(each.declaration); }) > 0;
  };
  const auto replace = [&](auto& objects, const auto& object, auto is_meant) {
    const bool is_new = !remove(objects, is_meant);
    objects.push_back(object);
    return is_new;
  };
  const auto is_queue = [&](const core::method::QueueDeclare& each) { return each.queue == change.name; };
  const auto is_exchange = [&](const core::method::ExchangeDeclare& each) { return each.exchange == change.name; };
  const auto is_binding = [&](const core::method::Bind& each) { return is_same(each, change.binding.declaration); };
  const auto is_policy = [&](const core::Policy& each) { return each.name == change.name && !each.is_operator_policy; };
  const auto hangs_on_it = [&](const core::method::Bind& each) {
    const bool of_exchange = change.kind == delete_exchange;
    return (each.to_exchange == of_exchange && each.destination == change.name) ||
           (of_exchange && each.source == change.name);
  };
  switch (change.kind) {
    case declare_queue: return replace(topology.queues, change.queue, is_queue);
    case delete_queue: remove(topology.bindings, hangs_on_it); return remove(topology.queues, is_queue);
    case declare_exchange: return replace(topology.exchanges, change.exchange, is_exchange);
    case delete_exchange: remove(topology.bindings, hangs_on_it); return remove(topology.exchanges, is_exchange);
    case bind: return replace(topology.bindings, change.binding, is_binding);
    case unbind: return remove(topology.bindings, is_binding);
    case set_policy: return replace(topology.policies, change.policy, is_policy);
    case clear_policy: return remove(topology.policies, is_policy);
    default: return false;
  }
}

}  // namespace brokersim
