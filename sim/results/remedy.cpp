#include "sim/results/remedy.hpp"

#include <fmt/format.h>

#include "sim/results/changes.hpp"
#include "sim/results/program_remedy.hpp"
#include "sim/results/shovels.hpp"

namespace brokersim {
namespace {

/// The cause's own advice, without what the publisher does already.
std::string remedy_template(const PublisherSpec& publisher, const MessageClass& message, Fate fate, Cause cause) {
  std::string general(text_of(cause).remedy);
  std::string retry = publisher.retry ? "a higher {publisher}.retry.max_attempts" : "{publisher}.retry";
  if (cause == Cause::queue_full) {
    return general + "; or, if the queue drains, " +
           (fate == Fate::failed ? retry : "{publisher}.confirm.strategy: async, with {publisher}.retry");
  }
  if (cause == Cause::unroutable) {
    return (message.exchange.empty() ? "a {message}.routing_key that names a queue{nearest}" : general) +
           (!message.mandatory                        ? "; {message}.mandatory: true at least tells the publisher"
            : publisher.on_return == Reaction::ignore ? "; {publisher}.on_return: retry at least tells the publisher"
                                                      : "");
  }
  if (cause == Cause::not_synced && fate == Fate::failed) {
    return retry;
  }
  if (cause == Cause::not_connected && !publisher.reconnects) {
    return "{publisher}.reconnect: true, with " + retry;
  }
  if (cause == Cause::publisher_crash && publisher.outbox && publisher.outbox->is_durable) {
    return "{publisher}.outbox.mark: on_confirm, with confirms";
  }
  if (!text_of(cause).retry_helps || (cause == Cause::queue_down && fate == Fate::lost)) {
    return general;
  }
  const bool ignores = publisher.on_nack != Reaction::retry || publisher.on_timeout != Reaction::retry ||
                       publisher.on_disconnect != Reaction::retry;
  if (publisher.outbox && !publisher.outbox->marks_on_confirm) {
    return "{publisher}.outbox.mark: on_confirm, with confirms";
  }
  if (ignores && publisher.confirm.strategy != Strategy::none) {
    return (fate == Fate::failed ? retry : "{publisher}.retry") + ", with on_nack, on_timeout and on_disconnect: retry";
  }
  return fate == Fate::failed ? retry : general;
}

/// Empty unless the publisher's exchange was missing.
std::string remedy_for_exchange(const World& world, const PublisherSpec& publisher, const MessageClass& message,
                                Fate fate, Cause cause) {
  if (message.exchange.empty() ||
      (cause != Cause::channel_error && cause != Cause::bystander && cause != Cause::route_removed)) {
    return "";
  }
  const std::vector<std::string> exchanges = world.scenario().topology.exchange_names(publisher.vhost);
  const bool was_deleted = std::any_of(world.faults().begin(), world.faults().end(), [&](const Fault& fault) {
    return fault.spec().kind == FaultKind::exchange_deleted && fault.fired() > 0 &&
           fault.spec().aims_at(qualified_name(publisher.vhost, message.exchange));
  });
  if (!was_deleted && std::find(exchanges.begin(), exchanges.end(), message.exchange) != exchanges.end()) {
    return "";
  }
  if (cause == Cause::route_removed) {
    return was_deleted && publisher.declares
               ? "no permission to delete exchange '{exchange}', which comes back without its bindings; or "
                 "{publisher}.declare_queues, or {publisher}.mandatory with confirms, retry and on_return: retry"
               : "";
  }
  std::string telling = "{publisher}.on_disconnect: retry";
  if (publisher.confirm.strategy == Strategy::none) {
    telling = "{publisher}.confirm.strategy: async";
  } else if (publisher.confirm.strategy == Strategy::transaction && publisher.confirm.skips_commit_when_closed) {
    telling = "{publisher}.confirm.when_closed: fail";
  }
  if (!was_deleted) {
    return "an exchange '{exchange}' that exists, with its bindings" +
           (fate == Fate::lost ? "; " + telling + " at least tells the publisher" : "");
  }
  return "no permission to delete exchange '{exchange}'; or " + (fate == Fate::lost ? telling + ", with " : "") +
         "a {publisher}.retry that lasts until it is back" +
         (publisher.declares && !message.mandatory ? ", and mandatory, as its bindings come back later" : "");
}

bool has_stopped_channel(const Publisher& publisher) {
  return std::any_of(publisher.instances().begin(), publisher.instances().end(), [](const PublisherInstance& instance) {
    return std::any_of(instance.channels().begin(), instance.channels().end(),
                       [](const auto& channel) { return channel->is_stopped(); });
  });
}

std::string blamed_consumer(const World& world, Cause cause, Account account) {
  const auto is_to_blame = [&](const ConsumerSpec& spec) {
    switch (cause) {
      case Cause::auto_ack: return spec.ack == AckMode::no_ack;
      case Cause::early_ack: return spec.ack == AckMode::before_handler;
      case Cause::acked_by_another: return spec.settles_multiple || spec.sends_stale_tags;
      case Cause::failure_acked: return spec.settles_after_handler();
      default: return !spec.onward_publishes().empty();
    }
  };
  for (const Feed& feed : world.feeds()) {
    if (feed.account() == account && is_to_blame(feed.consumer().spec())) {
      return to_string(Path{"consumers", feed.consumer().name()});
    }
  }
  return "consumers.*";
}

/// Finds a consumer that publishes onward without confirms; null if there is none.
const ConsumerSpec* careless_forwarder(const Scenario& scenario) {
  for (const ConsumerSpec& consumer : scenario.consumers) {
    for (const OnwardSpec& onward : consumer.onward_publishes()) {
      if (!onward.confirms && !onward.shovel) {
        return &consumer;
      }
    }
  }
  return nullptr;
}

}  // namespace

std::string remedy_for(const World& world, const Ledger& ledger, Fate fate, Cause cause,
                       const Totals::Casualties& example) {
  if (std::string remedy = remedy_in_changes(world, cause, example); !remedy.empty()) {
    return remedy;
  }
  if (std::string remedy = remedy_in_shovel(world, ledger, cause, example); !remedy.empty()) {
    return remedy;
  }
  const Ledger::Kind& kind = ledger.kind(example.kind);
  if (std::string remedy = remedy_in_program(world, ledger, cause, example); !remedy.empty()) {
    return remedy;
  }
  // A real program's message that a described consumer lost.
  static const PublisherSpec undescribed;
  const std::vector<PublisherSpec>& publishers = world.scenario().publishers;
  const PublisherSpec& publisher = kind.publisher < publishers.size() ? publishers[kind.publisher] : undescribed;
  const MessageClass& message = *kind.message;
  // A publisher with confirms would have known of its own unwritten message, so this copy was a handler's.
  const bool waits_for_confirm = publisher.confirm.strategy != Strategy::none &&
                                 publisher.on_disconnect != Reaction::ignore && publisher.on_nack != Reaction::ignore &&
                                 publisher.on_timeout != Reaction::ignore &&
                                 (!publisher.outbox || publisher.outbox->marks_on_confirm);
  if (const ConsumerSpec* forwarder = careless_forwarder(world.scenario());
      forwarder != nullptr && waits_for_confirm && fate == Fate::lost &&
      (cause == Cause::not_written || cause == Cause::died_with_channel)) {
    return fmt::format(fmt::runtime(text_of(Cause::republish_lost).remedy),
                       fmt::arg("consumer", to_string(Path{"consumers", forwarder->name})));
  }
  const Path own{"publishers", publisher.name};
  // The publisher would have sent this message again if it had not crashed.
  const auto has_crashed = [&](const Fault& fault) {
    return fault.spec().kind == FaultKind::publisher_crash && fault.spec().aims_at(publisher.name) && fault.fired() > 0;
  };
  if (waits_for_confirm && fate == Fate::lost && text_of(cause).retry_helps && cause != Cause::queue_full &&
      cause != Cause::queue_down && !(publisher.outbox && publisher.outbox->is_durable) &&
      std::any_of(world.faults().begin(), world.faults().end(), has_crashed)) {
    return fmt::format(fmt::runtime(text_of(Cause::publisher_crash).remedy), fmt::arg("publisher", to_string(own)));
  }
  if (cause == Cause::not_connected && kind.publisher < publishers.size() &&
      has_stopped_channel(world.publishers()[kind.publisher])) {
    return fmt::format("{0}.on_channel_error: reopen, with {0}.retry", to_string(own));
  }
  if (const std::string remedy = remedy_for_exchange(world, publisher, message, fate, cause); !remedy.empty()) {
    return fmt::format(fmt::runtime(remedy), fmt::arg("publisher", to_string(own)),
                       fmt::arg("exchange", message.exchange));
  }
  // A quorum queue is out of reach only while it has no majority, and a commit does not report that.
  if (cause == Cause::queue_down && fate == Fate::lost && example.account != unrouted &&
      world.cluster().accounts().first_of(example.account).type() == core::QueueType::quorum) {
    return fmt::format(fmt::runtime(text_of(Cause::died_with_channel).remedy), fmt::arg("publisher", to_string(own)));
  }
  const std::string meant = likely_meant(message.routing_key, world.scenario().topology.queue_names(publisher.vhost));
  return fmt::format(
      fmt::runtime(remedy_template(publisher, message, fate, cause)), fmt::arg("publisher", to_string(own)),
      fmt::arg("message",
               to_string(message.overrides ? Path{"publishers", publisher.name, "classes", message.name} : own)),
      fmt::arg("queue", "queue '" + ledger.names().queues[example.account] + "'"),
      fmt::arg("consumer", blamed_consumer(world, cause, example.account)),
      fmt::arg("nearest", meant.empty() ? "" : ", such as '" + meant + "'"));
}

std::string remedy_for_loop(const World& world, std::uint32_t kind, Account account) {
  const Ledger& ledger = world.cluster().ledger();
  const std::string& class_name = ledger.class_of(kind);
  for (const Feed& feed : world.feeds()) {
    const Consumer& consumer = feed.consumer();
    const HandlerSpec& handler = consumer.spec().handler_for(class_name);
    if (feed.account() != account || handler.can_fail()) {
      continue;
    }
    if (const auto& shovel = consumer.spec().shovel) {
      return "a destination for shovel '" + shovel->name + "' that has room, and does not lead back";
    }
    // A handler that never fails either outlasts its channel, or sends the message round itself.
    const std::string path = to_string(Path{"consumers", consumer.name()});
    const Process& process = consumer.instances().front().process();
    if (const Time timeout = process.ending_timeout(false); timeout != never) {
      return timeout == world.scenario().network.idle_timeout
                 ? "a " + path + ".heartbeat shorter than network.idle_timeout"
                 : "a " + path + ".prefetch that fits into the socket";
    }
    return handler.publish ? "a handler.publish in " + path + " that does not lead back"
           : handler.blocks_heartbeats
               ? "handler.blocks_heartbeats: false in " + path + ", with a consumer timeout that outlasts the handler"
               : "a broker.consumer_timeout that outlasts the handler of " + path;
  }
  return "a delivery limit on queue '" + ledger.names().queues[account] +
         "' (in 4.3, with reject_requeue), handler.give_up, or a reject into a queue that does not lead back";
}

}  // namespace brokersim
