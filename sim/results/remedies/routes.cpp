// Remedies for messages whose route, or queue, is missing.

#include <fmt/format.h>

#include "sim/results/remedies/inquest.hpp"

namespace brokersim::remedies {
namespace {

/// The exchanges whose bindings lead to the queue, however many steps away.
std::set<std::string> exchanges_before(const Topology& topology, const core::Queue& queue) {
  std::set<std::string> exchanges;
  for (std::size_t known = 1; std::exchange(known, exchanges.size()) != exchanges.size();) {
    for (const Topology::Binding& binding : topology.bindings) {
      const core::method::Bind& bind = binding.declaration;
      if ((bind.to_exchange ? exchanges.contains(bind.destination) : bind.destination == queue.name()) &&
          binding.vhost == queue.vhost().name()) {
        exchanges.insert(bind.source);
      }
    }
  }
  return exchanges;
}

/// Keeps a queue from going away by itself.
void keep_fleeting_queue(Inquest& inquest, const core::Queue& queue) {
  if (queue.declaration().auto_delete || inquest.has_restarted()) {
    keep_queue(inquest.draft, queue);
  }
  if (queue.settings().expires != never) {
    Edit(inquest.draft, queue).remove("expires").finish();
  }
}

/// A sender learns of a missing route only if no other queue takes the message.
void await_route(Inquest& inquest, const Loss& loss, bool is_for_good) {
  const MessageClass& message = inquest.message_of(loss);
  for (const Account sender : loss.victims.senders) {
    if (sender == unrouted && inquest.publisher_of(loss) != nullptr) {
      if (!is_for_good) {
        resend_returns(inquest, loss);
      } else if (!message.exchange.empty()) {
        park_unrouted(inquest.draft, inquest.vhost_of(loss), message.exchange, message.routing_key);
      }
    } else if (sender != unrouted && !is_for_good) {
      confirm_onward(inquest, sender, message.name, true);
      if (inquest.ledger.totals().queues[sender].dead_lettered > 0) {
        hold_dead_letters(inquest, loss, sender);
      }
    }
  }
}

void mend_removed_route(Inquest& inquest, const Loss& loss) {
  const core::Queue& queue = inquest.queue(loss.account, loss.victims.earliest.time);
  const std::string& vhost = queue.vhost().name();
  const std::string name = qualified_name(vhost, queue.name());
  const std::set<std::string> exchanges = exchanges_before(inquest.scenario.topology, queue);
  const auto deletes_queue = [&](const FaultSpec& fault) {
    return fault.kind == FaultKind::queue_deleted && fault.aims_at(name);
  };
  const auto removes_route = [&](const FaultSpec& fault) {
    const auto is_on_route = [&](const Topology::Binding& binding) {
      const core::method::Bind& bind = binding.declaration;
      return binding.vhost == vhost && fault.aims_at(binding) &&
             (bind.to_exchange ? exchanges.contains(bind.destination) : bind.destination == queue.name());
    };
    const auto is_deleted = [&](const std::string& exchange) { return fault.aims_at(qualified_name(vhost, exchange)); };
    return deletes_queue(fault) ||
           (victim_of(fault.kind) == Victim::binding &&
            std::ranges::any_of(inquest.scenario.topology.bindings, is_on_route)) ||
           (fault.kind == FaultKind::exchange_deleted && std::ranges::any_of(exchanges, is_deleted));
  };
  const bool is_struck = loss.cause == Cause::route_removed
                             ? std::ranges::any_of(inquest.scenario.faults, removes_route)
                             : inquest.has_struck(deletes_queue);
  const bool has_blind_sender = std::ranges::any_of(loss.victims.senders, [&](Account sender) {
    return std::ranges::any_of(inquest.consumers_of(sender),
                               [](const Consumer* each) { return each->spec().shovel != nullptr; });
  });
  const bool is_for_good = inquest.strikes_for_good(removes_route);
  const bool can_wait = loss.cause == Cause::route_removed && !loss.victims.went_elsewhere && !has_blind_sender &&
                        (!is_for_good || (loss.victims.senders == std::set{unrouted} &&
                                          exchanges.contains(inquest.message_of(loss).exchange)));
  if (is_struck && !can_wait) {
    const auto exchange = std::ranges::find_if(exchanges, [&](const std::string& each) {
      return inquest.has_struck(FaultKind::exchange_deleted, qualified_name(vhost, each));
    });
    inquest.draft.advise("nobody should have the permission to " +
                         (inquest.has_struck(deletes_queue) ? fmt::format("delete queue '{}'", name)
                          : exchange != exchanges.end()
                              ? fmt::format("delete exchange '{}'", qualified_name(vhost, *exchange))
                              : fmt::format("unbind queue '{}', and it must be bound before anyone publishes", name)));
    return;
  }
  if (const ShovelSpec* owner = inquest.owner_of(loss.account)) {
    keep_shovel_source(inquest.draft, *owner);
  } else {
    keep_fleeting_queue(inquest, queue);
  }
  for (const std::string& each : loss.cause == Cause::route_removed ? exchanges : std::set<std::string>{}) {
    if (const Topology::Exchange* exchange = inquest.draft.find_exchange(vhost, each)) {
      keep_if_fleeting(inquest, *exchange);
    }
  }
  if (is_struck) {
    await_route(inquest, loss, is_for_good);
  }
}

void bind_promised_queue(Inquest& inquest, const Loss& loss) {
  const MessageClass& message = inquest.message_of(loss);
  const core::Queue& queue = inquest.queue(loss.account);
  const core::Exchange* exchange = queue.vhost().find_exchange(message.exchange);
  const std::string name = qualified_name(queue.vhost().name(), queue.name());
  if (message.exchange.empty() || exchange == nullptr || exchange->matching() >= core::Matching::consistent_hash ||
      loss.victims.is_owed_indirectly) {
    inquest.draft.advise(fmt::format("it takes a route that leads to queue '{}'", name));
    return;
  }
  Json binding{{"source", message.exchange}, {"destination", queue.name()}, {"routing_key", message.routing_key}};
  if (exchange->matching() == core::Matching::headers && !message.headers.empty()) {
    binding["arguments"] = brokersim::json_of({message.headers});
  }
  inquest.draft.add({fmt::format("a binding of queue '{}' to exchange '{}' with key '{}'", name, message.exchange,
                                 message.routing_key),
                     {inquest.draft.addition("bindings", queue.vhost().name(), std::move(binding))}});
}

void mend_unroutable(Inquest& inquest, const Loss& loss) {
  const MessageClass& message = inquest.message_of(loss);
  const core::VirtualHost& vhost = inquest.vhost_of(loss);
  if (!message.exchange.empty()) {
    park_unrouted(inquest.draft, vhost, message.exchange, message.routing_key);
  } else if (const std::string meant =
                 likely_meant(message.routing_key, inquest.scenario.topology.queue_names(vhost.name()));
             !meant.empty() && meant != message.routing_key) {
    inquest.draft.set(path_of_message_key(inquest, loss, "routing_key"), meant);
  } else {
    inquest.draft.advise(fmt::format("it takes a {} that names a queue",
                                     brokersim::to_string(path_of_message_key(inquest, loss, "routing_key"))));
  }
}

void mend_dead_letter_route(Inquest& inquest, const Loss& loss) {
  const core::Queue& queue = inquest.queue(loss.account, loss.victims.earliest.time);
  const auto& address = queue.settings().dead_letters;
  const Topology::Exchange* exchange =
      address ? inquest.draft.find_exchange(queue.vhost().name(), address->exchange) : nullptr;
  if (exchange == nullptr || loss.cause == Cause::dead_letter_unroutable) {
    park_unrouted_dead_letters(inquest.draft, queue);
    return;
  }
  keep_if_fleeting(inquest, *exchange);
  if (inquest.has_struck(FaultKind::exchange_deleted, qualified_name(exchange->vhost, address->exchange))) {
    hold_dead_letters(inquest, loss, loss.account);
  }
}

}  // namespace

void keep_if_fleeting(Inquest& inquest, const Topology::Exchange& exchange) {
  const bool forgets = !inquest.draft.limits().has_khepri && inquest.has_restarted();
  if (exchange.declaration.auto_delete || forgets) {
    keep_exchange(inquest.draft, exchange);
  }
}

void mend_route(Inquest& inquest, const Loss& loss) {
  switch (loss.cause) {
    case Cause::route_removed:
    case Cause::queue_deleted: mend_removed_route(inquest, loss); break;
    case Cause::dead_letter_exchange_missing:
    case Cause::dead_letter_unroutable: mend_dead_letter_route(inquest, loss); break;
    case Cause::unroutable_after_delay:
      for (const auto& [name, exchange] : inquest.queue(loss.account).vhost().exchanges()) {
        if (exchange.store() == &inquest.queue(loss.account)) {
          park_unrouted(inquest.draft, exchange.store()->vhost(), name, "");
        }
      }
      break;
    default:
      if (inquest.publisher_of(loss) != nullptr) {
        loss.account == unrouted ? mend_unroutable(inquest, loss) : bind_promised_queue(inquest, loss);
      }
  }
}

}  // namespace brokersim::remedies
