// Remedies for what is lost by the way that a consumer settles it, or publishes it onward.

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <cmath>

#include "sim/results/remedies/inquest.hpp"

namespace brokersim::remedies {
namespace {

Path path_of(const ConsumerSpec& consumer) { return {"consumers", consumer.name}; }

Path path_of(const ConsumerSpec& consumer, const HandlerSpec& handler) {
  return path_of(consumer) + (&handler == &consumer.handler ? Path{"handler"} : Path{"classes", handler.class_name});
}

std::vector<const HandlerSpec*> handlers_of(const ConsumerSpec& consumer) {
  std::vector<const HandlerSpec*> handlers{&consumer.handler};
  for (const HandlerSpec& handler : consumer.class_handlers) {
    handlers.push_back(&handler);
  }
  return handlers;
}

bool discards(SettleAction action) { return action == SettleAction::reject || action == SettleAction::nack; }

bool has_recoverer(const HandlerSpec& handler) {
  return handler.retry && handler.retry->recoverer && handler.takes_down == FailureScope::call;
}

const DownstreamSpec* downstream_of(const Inquest& inquest, const HandlerSpec& handler) {
  const auto found = std::ranges::find(inquest.scenario.downstreams, handler.downstream, &DownstreamSpec::name);
  return found != inquest.scenario.downstreams.end() ? &*found : nullptr;
}

Inquest::FaultFilter outages_of(const HandlerSpec& handler) {
  return [&handler](const FaultSpec& fault) {
    return fault.kind == FaultKind::downstream_outage && !handler.downstream.empty() &&
           fault.aims_at(handler.downstream);
  };
}

/// Whether there may be messages that no number of calls finishes.
bool is_hopeless(const Inquest& inquest, const HandlerSpec& handler) {
  const DownstreamSpec* downstream = downstream_of(inquest, handler);
  return handler.failure_rate >= 1 || handler.function || inquest.strikes_for_good(outages_of(handler)) ||
         (downstream != nullptr && downstream->timeout && high_draw(downstream->time) > *downstream->timeout);
}

bool has_hopeless_handler(const Inquest& inquest, const ConsumerSpec& consumer) {
  return std::ranges::any_of(handlers_of(consumer),
                             [&](const HandlerSpec* handler) { return is_hopeless(inquest, *handler); });
}

/// Whether what this consumer requeues comes, sooner or later, to another one that can finish it.
bool has_able_peer(const Inquest& inquest, const ConsumerSpec& consumer, Account account) {
  const core::QueueSettings& settings = inquest.queue(account).settings();
  return !settings.single_active_consumer && !settings.limits_requeues(false) &&
         std::ranges::any_of(inquest.consumers_of(account), [&](const Consumer* other) {
           const ConsumerSpec& peer = other->spec();
           return peer.priority >= consumer.priority && !peer.polls && peer.ack != AckMode::never &&
                  !has_hopeless_handler(inquest, peer);
         });
}

/// So many calls that hardly one run in a thousand has a message that fails them all.
std::uint32_t calls_for(const Inquest& inquest, const ConsumerSpec& consumer, const HandlerSpec& handler,
                        Account account) {
  constexpr double most = 10'000;
  const auto messages = static_cast<double>(std::max<std::uint64_t>(inquest.ledger.totals().queues[account].copies, 1));
  const double chance = 1 - std::pow(1 - handler.failure_rate, consumer.batch.size);
  const double by_chance = chance <= 0 ? 1 : chance >= 1 ? most : std::log(0.001 / messages) / std::log(chance);
  return static_cast<std::uint32_t>(std::min(std::ceil(by_chance) + handler.fail_first, most));
}

/// Has the worker call again until the handler succeeds. Returns whether that is sure to finish every message.
bool call_again(Inquest& inquest, const ConsumerSpec& consumer, const HandlerSpec& handler, Account account) {
  if (is_hopeless(inquest, handler) || handler.takes_down != FailureScope::call) {
    return false;
  }
  const Time outage = handler.downstream.empty() ? 0 : inquest.longest_outage(outages_of(handler));
  const std::uint32_t calls = calls_for(inquest, consumer, handler, account);
  const std::size_t before = inquest.draft.size();
  inquest.retry_for(path_of(consumer, handler) + Path{"retry"}, handler.retry ? &*handler.retry : nullptr,
                    std::max(calls, 2U), outage + outage / 4);
  const DownstreamSpec* downstream = downstream_of(inquest, handler);
  return inquest.draft.size() > before &&
         (downstream == nullptr || !downstream->capacity || !(downstream->timeout || downstream->refuses_when_full));
}

void end_failures_with(Inquest& inquest, const ConsumerSpec& consumer, const HandlerSpec& handler, bool requeues) {
  if (has_recoverer(handler)) {
    inquest.draft.set(path_of(consumer, handler) + Path{"retry", "recoverer"}, requeues ? "requeue" : "reject");
  } else {
    inquest.draft.set(path_of(consumer, handler) + Path{"on_failure"}, requeues ? "nack_requeue" : "reject");
  }
}

/// Ends a retry loop through the broker in a queue of its own.
void park_after_laps(Inquest& inquest, const ConsumerSpec& consumer, const HandlerSpec& handler,
                     const core::Queue& queue) {
  const Path give_up = path_of(consumer, handler) + Path{"give_up"};
  const std::string parking = parking_for(queue.name());
  Setting setting{.text = fmt::format("{} with a publish to a new queue '{}'", brokersim::to_string(give_up), parking),
                  .assignments = {new_queue(inquest.draft, consumer.vhost, parking)},
                  .parks = true};
  if (!handler.give_up) {
    constexpr int laps = 5;
    setting.assignments.push_back({give_up + Path{"after"}, laps});
  } else if (handler.give_up->settle != SettleAction::ack) {
    setting.assignments.push_back({give_up + Path{"settle"}, "ack"});
  }
  setting.assignments.push_back({give_up + Path{"publish"}, {{"routing_key", parking}, {"confirm", true}}});
  inquest.draft.add(std::move(setting));
  shield_parking(inquest.draft, consumer.vhost, parking);
}

/// Keeps each failed delivery: in the queue if another call can finish it, and else in a dead-letter queue.
void keep_failures(Inquest& inquest, const ConsumerSpec& consumer, Account account) {
  const core::Queue& queue = inquest.queue(account);
  // A class takes its ending from the handler, so one hopeless class rules out a requeue for all.
  const bool requeues = !has_hopeless_handler(inquest, consumer) || has_able_peer(inquest, consumer, account);
  for (const HandlerSpec* handler : handlers_of(consumer)) {
    if (!handler->can_fail()) {
      continue;
    }
    const Ending ending = consumer.ending_of(*handler);
    // A preset may choose another ending once it acknowledges late.
    const bool is_open = !consumer.settles_after_handler() && !handler->on_failure && !has_recoverer(*handler) &&
                         (consumer.has_preset || !requeues);
    const bool is_wrong = is_open || (ending.action == SettleAction::ack && !ending.publish);
    if (is_wrong) {
      end_failures_with(inquest, consumer, *handler, requeues);
    }
    const bool rejects = is_wrong ? !requeues : discards(ending.action);
    const bool is_limited = is_wrong && requeues && queue.settings().limits_requeues(false);
    if (rejects && !queue.settings().dead_letters) {
      if (!call_again(inquest, consumer, *handler, account)) {
        park_dead_letters(inquest.draft, queue);
      }
    } else if (is_limited && !handler->downstream.empty()) {
      call_again(inquest, consumer, *handler, account);
    }
    if (handler->give_up && handler->give_up->settle == SettleAction::ack && !handler->give_up->publish) {
      park_after_laps(inquest, consumer, *handler, queue);
    }
  }
}

void acknowledge_late(Inquest& inquest, const ConsumerSpec& consumer, Account account) {
  if (consumer.shovel) {
    confirm_shovel(inquest.draft, *consumer.shovel);
    keep_shovel_source(inquest.draft, *consumer.shovel);
  } else if (consumer.ack == AckMode::no_ack || consumer.ack == AckMode::before_handler) {
    inquest.draft.set(path_of(consumer) + Path{"ack"}, "after_handler");
    keep_failures(inquest, consumer, account);
  }
}

void mend_rejections(Inquest& inquest, const Loss& loss) {
  bool is_sure = true;
  const std::size_t before = inquest.draft.size();
  for (const Consumer* consumer : inquest.consumers_of(loss.account)) {
    const ConsumerSpec& spec = consumer->spec();
    const HandlerSpec& own = spec.handler_for(inquest.ledger.class_of(loss.kind));
    const bool has_bystanders = spec.batch.size > 1 || spec.settles_multiple || spec.sends_stale_tags;
    for (const HandlerSpec* handler : handlers_of(spec)) {
      const bool rejects =
          discards(spec.ending_of(*handler).action) || (handler->give_up && discards(handler->give_up->settle));
      if (handler->can_fail() && rejects && spec.settles_after_handler() && (handler == &own || has_bystanders)) {
        is_sure &= call_again(inquest, spec, *handler, loss.account);
      }
    }
  }
  if (!is_sure || inquest.draft.size() == before) {
    park_dead_letters(inquest.draft, inquest.queue(loss.account, loss.victims.earliest.time));
  }
}

void mend_delivery_limit(Inquest& inquest, const Loss& loss) {
  // A message that comes back this often will not stop doing so.
  constexpr std::uint64_t highest = 1000;
  const core::Queue& queue = inquest.queue(loss.account, loss.victims.earliest.time);
  const std::uint64_t limit = queue.settings().delivery_limit;
  bool is_sure = true;
  bool has_hope = false;
  std::uint64_t deliveries = 2 * limit;
  for (const Consumer* consumer : inquest.consumers_of(loss.account)) {
    const ConsumerSpec& spec = consumer->spec();
    const HandlerSpec& handler = spec.handler_for(inquest.ledger.class_of(loss.kind));
    has_hope |= !is_hopeless(inquest, handler) && spec.ack != AckMode::never;
    is_sure &= !has_hopeless_handler(inquest, spec) && spec.ack != AckMode::never && !spec.shovel &&
               handler.takes_down == FailureScope::call && !handler.settles_twice && spec.onward_publishes().empty() &&
               consumer->instances().front().process().connections_lost() < limit;
    deliveries = std::max<std::uint64_t>(deliveries, calls_for(inquest, spec, handler, loss.account));
    if (!handler.downstream.empty()) {
      is_sure &= call_again(inquest, spec, handler, loss.account);
    }
  }
  if (has_hope && limit < highest) {
    constexpr std::uint64_t least = 20;
    Edit(inquest.draft, queue)
        .raise("delivery-limit", round_up(static_cast<double>(std::max(deliveries, least))))
        .finish();
  }
  if (!is_sure || !has_hope || limit >= highest) {
    park_dead_letters(inquest.draft, queue);
  }
}

void mend_onward_route(Inquest& inquest, const ConsumerSpec& consumer, const Loss& loss) {
  const MessageClass& message = inquest.message_of(loss);
  const auto park = [&](const std::string& vhost_name, const std::string& exchange, const std::string& key) {
    const core::VirtualHost& vhost = inquest.world.cluster().broker().vhosts().at(vhost_name);
    const core::Content content(exchange, key, {{"headers", {message.headers}}});
    if (vhost.find_route(vhost.find_exchange(exchange), content).queues.empty()) {
      park_unrouted(inquest.draft, vhost, exchange, key);
    }
  };
  if (const auto& shovel = consumer.shovel) {
    const ShovelSpec::End& to = shovel->destination;
    if (to.queue) {
      inquest.draft.advise(
          fmt::format("it takes a queue '{}' that exists for as long as shovel '{}' runs", *to.queue, shovel->name));
    } else if (to.exchange.value_or("").empty()) {
      const auto [exchange, key] = shovel->address_for(message.exchange, message.routing_key);
      park(to.vhost, exchange, key);
    } else {
      park_unrouted(inquest.draft, inquest.world.cluster().broker().vhosts().at(to.vhost), *to.exchange, "");
    }
    return;
  }
  for_each_onward(consumer, message.name, [&](const OnwardSpec& onward, const Path& /*section*/) {
    park(consumer.vhost, onward.exchange.value_or(onward.routing_key ? "" : message.exchange),
         boost::replace_all_copy(onward.routing_key.value_or("{key}"), "{key}", message.routing_key));
  });
}

}  // namespace

void for_each_onward(const ConsumerSpec& consumer, const std::string& class_name,
                     const std::function<void(const OnwardSpec&, const Path&)>& visit) {
  if (consumer.shovel) {
    return;
  }
  const auto visit_handler = [&](const HandlerSpec& handler, bool can_fail) {
    const Path path = path_of(consumer, handler);
    if (handler.publish) {
      visit(*handler.publish, path + Path{"publish"});
    }
    if (const Ending ending = consumer.ending_of(handler); ending.publish && can_fail) {
      visit(*ending.publish, path + Path{"republish"});
    }
    if (handler.give_up && handler.give_up->publish && can_fail) {
      visit(*handler.give_up->publish, path + Path{"give_up", "publish"});
    }
  };
  // A message also fails with another of its batch.
  const HandlerSpec& handler = consumer.handler_for(class_name);
  visit_handler(handler, handler.can_fail() || consumer.batch.size > 1);
}

void confirm_onward(Inquest& inquest, Account account, const std::string& class_name, bool mandatory) {
  for (const Consumer* consumer : inquest.consumers_of(account)) {
    bool publishes = consumer->spec().shovel != nullptr && !mandatory;
    for_each_onward(consumer->spec(), class_name, [&](const OnwardSpec& onward, const Path& section) {
      publishes = true;
      if (!onward.confirms) {
        inquest.draft.set(section + Path{"confirm"}, true);
      }
      if (mandatory && !onward.mandatory) {
        inquest.draft.set(section + Path{"mandatory"}, true);
      }
    });
    if (publishes) {
      acknowledge_late(inquest, consumer->spec(), account);
    }
  }
}

void mend_consumers(Inquest& inquest, const Loss& loss) {
  if (loss.cause == Cause::rejected) {
    mend_rejections(inquest, loss);
  } else if (loss.cause == Cause::delivery_limit) {
    mend_delivery_limit(inquest, loss);
  } else if (loss.cause == Cause::republish_lost) {
    // The copy can be published again only if the queue still has the original.
    const std::string& queue = inquest.ledger.names().queues[loss.account];
    confirm_onward(inquest, loss.account, inquest.ledger.class_of(loss.kind));
    keep_through_faults(inquest, loss);
    if (inquest.has_struck(FaultKind::queue_deleted, queue)) {
      inquest.draft.advise(fmt::format("nobody should have the permission to delete queue '{}'", queue));
    }
  }
  for (const Consumer* consumer : inquest.consumers_of(loss.account)) {
    const ConsumerSpec& spec = consumer->spec();
    if ((loss.cause == Cause::auto_ack && spec.ack == AckMode::no_ack) ||
        (loss.cause == Cause::early_ack && spec.ack == AckMode::before_handler)) {
      acknowledge_late(inquest, spec, loss.account);
    } else if (loss.cause == Cause::failure_acked && spec.settles_after_handler()) {
      keep_failures(inquest, spec, loss.account);
    } else if (loss.cause == Cause::deduplicated && spec.deduplicate != Deduplication::none) {
      inquest.draft.set(path_of(spec) + Path{"deduplicate"}, "none");
    } else if (loss.cause == Cause::republish_unroutable) {
      mend_onward_route(inquest, spec, loss);
    } else if (loss.cause == Cause::acked_by_another && !spec.shovel) {
      if (spec.settles_multiple) {
        inquest.draft.set(path_of(spec) + Path{"scope"}, "single");
      }
      if (spec.sends_stale_tags) {
        inquest.draft.set(path_of(spec) + Path{"stale_tags"}, "skip");
      }
    }
  }
}

void end_loop(Inquest& inquest, const Consumer& consumer, const std::string& class_name, Account account) {
  const ConsumerSpec& spec = consumer.spec();
  const HandlerSpec& handler = spec.handler_for(class_name);
  const core::Queue& queue = inquest.queue(account);
  const Time timeout = spec.shovel ? never : consumer.instances().front().process().ending_timeout(false);
  if (spec.shovel) {
    inquest.draft.advise("shovel '" + spec.shovel->name +
                         "' needs a destination that has room, and does not lead back");
  } else if (handler.can_fail()) {
    const Ending ending = spec.ending_of(handler);
    if (ending.publish || (discards(ending.action) && queue.settings().dead_letters)) {
      park_after_laps(inquest, spec, handler, queue);
      return;
    }
    if (!discards(ending.action)) {
      end_failures_with(inquest, spec, handler, false);
    }
    if (!queue.settings().dead_letters) {
      park_dead_letters(inquest.draft, queue);
    }
  } else if (timeout == inquest.scenario.network.idle_timeout && !handler.blocks_heartbeats) {
    inquest.set_for_connection(spec, "heartbeat", heartbeat_within(timeout));
  } else if (timeout != never && !handler.blocks_heartbeats) {
    // The deliveries did not fit into the socket, and the broker could not write to it.
    inquest.draft.set(path_of(spec) + Path{"prefetch"}, spec.batch.size);
  } else if (handler.publish) {
    inquest.draft.advise(brokersim::to_string(path_of(spec, handler)) + " needs a publish that does not lead back");
  } else {
    // A handler that never fails, and publishes nothing, outlasts its channel.
    if (handler.blocks_heartbeats) {
      inquest.draft.set(path_of(spec, handler) + Path{"blocks_heartbeats"}, false);
    }
    const Time held = high_draw(handler.delay) + high_draw(handler.time) * std::max<Time>(spec.prefetch, 1);
    if (2 * held > queue.settings().consumer_timeout) {
      const core::Value milliseconds{round_up(2 * to_seconds(held)) * 1000};
      Edit edit(inquest.draft, queue);
      (queue.declaration().arguments.contains("x-consumer-timeout") || queue.policy().contains("consumer-timeout")
           ? edit.raise("consumer-timeout", *milliseconds.as<std::int64_t>())
           : edit.put("consumer-timeout", milliseconds))
          .finish();
    }
  }
}

}  // namespace brokersim::remedies
