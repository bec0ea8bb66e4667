#include "sim/scenario/install.hpp"

#include <fmt/format.h>

#include "sim/scenario/queue_refusals.hpp"

namespace brokersim {
namespace {

template <typename Object, typename Declare>
void declare_each(const std::vector<Object>& objects, core::Broker& broker, Declare declare) {
  for (const Object& object : objects) {
    try {
      declare(broker.vhost(object.vhost), object);
    } catch (const core::AmqpError& error) {
      throw InputError(object.where, std::string("RabbitMQ would refuse this: ") + error.what());
    }
  }
}

/// Changing the type of many queues at once is refused for many reasons, which the user wants in one go.
void refuse_queues_together(const Topology& topology) {
  std::map<std::string, std::vector<QueueRefusal>> by_cause;
  const Topology::Queue* first = nullptr;
  std::size_t count = 0;
  for (const Topology::Queue& queue : topology.queues) {
    core::method::QueueDeclare declaration = stored_declaration(topology, queue);
    for (QueueRefusal& refusal : take_out_refused(declaration, {})) {
      first = count++ == 0 ? &queue : first;
      by_cause[refusal.cause].push_back(std::move(refusal));
    }
  }
  if (count < 2) {
    return;
  }
  std::string text;
  for (const auto& [cause, refusals] : by_cause) {
    text += (text.empty() ? "" : "; ") + refusals.front().error +
            (refusals.size() > 1 ? fmt::format(" (and for {} more)", refusals.size() - 1) : "");
  }
  throw InputError(first->where,
                   "RabbitMQ would refuse this: " + text +
                       ". `brokersim audit FILE --to quorum` lists all that stops a move to quorum queues");
}

}  // namespace

void check_declarable(const std::string& name) {
  if (name.empty() || name.starts_with("amq.")) {
    throw core::AmqpError(core::ReplyCode::access_refused, "a name must not be empty or start with 'amq.'");
  }
}

void install(const Topology& topology, core::Broker& broker) {
  for (const std::string& name : topology.vhost_names()) {
    broker.vhost(name).declare_exchange(
        {.exchange = "amq.rabbitmq.log", .type = "topic", .durable = true, .internal = true});
  }
  for (const auto& [name, type] : topology.default_queue_types) {
    broker.vhost(name).set_default_queue_type(type);
  }
  // In the broker's own order, each policy is added at the end of its list.
  std::vector<Topology::Policy> policies = topology.policies;
  std::stable_sort(policies.begin(), policies.end(), [](const Topology::Policy& left, const Topology::Policy& right) {
    return std::tie(right.declaration.priority, left.declaration.name) <
           std::tie(left.declaration.priority, right.declaration.name);
  });
  declare_each(policies, broker,
               [](core::VirtualHost& vhost, const Topology::Policy& policy) { vhost.set_policy(policy.declaration); });
  declare_each(topology.exchanges, broker, [](core::VirtualHost& vhost, const Topology::Exchange& exchange) {
    // An import skips the built-in exchanges, whatever it says about them.
    const bool is_built_in = vhost.find_exchange(exchange.declaration.exchange) != nullptr;
    if (!is_built_in && !exchange.is_imported) {
      check_declarable(exchange.declaration.exchange);
    }
    if (!is_built_in || !exchange.is_imported) {
      vhost.declare_exchange(exchange.declaration);
    }
  });
  declare_each(topology.queues, broker, [&](core::VirtualHost& vhost, const Topology::Queue& queue) {
    if (!queue.is_imported) {
      check_declarable(queue.declaration.queue);
    }
    try {
      vhost.declare_queue(queue.declaration, queue.is_modelled);
    } catch (const core::AmqpError&) {
      refuse_queues_together(topology);
      throw;
    }
  });
  declare_each(topology.bindings, broker,
               [](core::VirtualHost& vhost, const Topology::Binding& binding) { vhost.bind(binding.declaration); });
}

}  // namespace brokersim
