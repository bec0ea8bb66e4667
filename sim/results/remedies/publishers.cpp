// Remedies for what is lost between a publisher and the broker.

#include <fmt/format.h>

#include "sim/results/remedies/inquest.hpp"

namespace brokersim::remedies {
namespace {

Path path_of(const PublisherSpec& publisher) { return {"publishers", publisher.name}; }

bool aims_at_client(const Scenario& scenario, const FaultSpec& fault, const PublisherSpec& publisher) {
  const auto shares_its_process = [&](const ClientSpec& other) {
    return !publisher.connection.empty() && other.connection == publisher.connection && fault.aims_at(other.name);
  };
  const Victim victim = victim_of(fault.kind);
  return ((victim == Victim::client || victim == Victim::publisher) &&
          (fault.aims_at(publisher.name) || std::ranges::any_of(scenario.publishers, shares_its_process))) ||
         ((victim == Victim::client || victim == Victim::consumer) &&
          std::ranges::any_of(scenario.consumers, shares_its_process));
}

/// How long the publisher may have to go on trying.
Time patience_for(const Inquest& inquest, const PublisherSpec& publisher, const Loss& loss) {
  const bool needs_route = loss.cause == Cause::route_removed || loss.cause == Cause::queue_deleted ||
                           loss.cause == Cause::channel_error || loss.cause == Cause::bystander;
  const Time outage = inquest.longest_outage([&](const FaultSpec& fault) {
    const Victim victim = victim_of(fault.kind);
    return victim == Victim::node || aims_at_client(inquest.scenario, fault, publisher) ||
           (needs_route && !is_client(victim) && victim != Victim::downstream);
  });
  const Time reconnecting =
      high_draw(publisher.first_reconnect_after.value_or(Distribution{})) + high_draw(publisher.reconnect_interval);
  return outage + outage / 4 + reconnecting + 10 * high_draw(inquest.scenario.network.rtt);
}

bool is_cut_off_for_good(const Inquest& inquest, const PublisherSpec& publisher, const Loss& loss) {
  return inquest.strikes_for_good(
      [&](const FaultSpec& fault) {
        const bool takes_all_nodes = takes_node_away(fault.kind) && fault.kind != FaultKind::partition &&
                                     (fault.targets.empty() || inquest.scenario.broker.nodes == 1);
        const bool takes_its_link =
            (fault.kind == FaultKind::connection_reset || fault.kind == FaultKind::black_hole) && !fault.instance &&
            aims_at_client(inquest.scenario, fault, publisher);
        return takes_all_nodes || takes_its_link;
      },
      loss.victims.earliest.time);
}

bool has_crashed(const Inquest& inquest, const Publisher& publisher) {
  return std::ranges::any_of(publisher.instances(),
                             [](const PublisherInstance& instance) { return instance.process().breakdowns() > 0; }) ||
         inquest.has_struck([&](const FaultSpec& fault) {
           return (fault.kind == FaultKind::publisher_crash || fault.kind == FaultKind::consumer_crash ||
                   fault.kind == FaultKind::consumer_stop) &&
                  aims_at_client(inquest.scenario, fault, publisher.spec());
         });
}

void stay_connected(Inquest& inquest, const Publisher& publisher) {
  const PublisherSpec& spec = publisher.spec();
  const bool has_lost_channel = std::ranges::any_of(publisher.instances(), [](const PublisherInstance& instance) {
    return std::ranges::any_of(instance.channels(), [](const auto& channel) { return channel->is_stopped(); });
  });
  if (spec.on_channel_error == OnChannelError::stop && has_lost_channel) {
    inquest.draft.set(path_of(spec) + Path{"on_channel_error"}, "reopen");
  }
  if (!spec.reconnects && std::ranges::any_of(publisher.instances(), [](const PublisherInstance& instance) {
        return instance.process().connections_lost() > 0;
      })) {
    inquest.set_for_connection(spec, "reconnect", true);
  }
}

void ask_for_confirms(Inquest& inquest, const PublisherSpec& publisher, Cause cause) {
  // A commit does not say that a queue refused a message, or could not be reached.
  const bool commit_is_blind = cause == Cause::queue_down || cause == Cause::queue_full;
  const ConfirmSpec& confirm = publisher.confirm;
  if (confirm.strategy == Strategy::none || (confirm.strategy == Strategy::transaction && commit_is_blind)) {
    inquest.draft.set(path_of(publisher) + Path{"confirm", "strategy"}, "async");
  } else if (confirm.strategy == Strategy::transaction && confirm.skips_commit_when_closed) {
    inquest.draft.set(path_of(publisher) + Path{"confirm", "when_closed"}, "fail");
  }
}

void keep_in_outbox(Inquest& inquest, const PublisherSpec& publisher, bool needs_durable) {
  const Path outbox = path_of(publisher) + Path{"outbox"};
  if (needs_durable && !(publisher.outbox && publisher.outbox->is_durable)) {
    inquest.draft.set(outbox + Path{"store"}, "durable");
  }
  if (publisher.outbox && !publisher.outbox->marks_on_confirm) {
    inquest.draft.set(outbox + Path{"mark"}, "on_confirm");
  }
  if (publisher.outbox && publisher.outbox->max_resends) {
    inquest.draft.set(outbox + Path{"max_resends"}, nullptr);
  }
}

void try_again(Inquest& inquest, const Publisher& publisher, const Loss& loss) {
  const PublisherSpec& spec = publisher.spec();
  const auto react = [&](Reaction reaction, const char* key) {
    if (reaction != Reaction::retry && loss.cause != Cause::not_connected) {
      inquest.draft.set(path_of(spec) + Path{key}, "retry");
    }
  };
  react(spec.on_disconnect, "on_disconnect");
  react(spec.on_nack, "on_nack");
  react(spec.confirm.timeout ? spec.on_timeout : Reaction::retry, "on_timeout");

  // Each lost connection can take an attempt of its own.
  const Process& process = publisher.instances().front().process();
  const auto spare_attempts =
      static_cast<std::uint32_t>(std::clamp<std::uint64_t>(process.connections_lost() + 2, 3, 50));
  // Attempts also time out on a connection that is dead, until the heartbeats show that.
  const bool may_be_silent = loss.cause == Cause::broker_down || loss.cause == Cause::black_hole;
  const Time silence = spec.confirm.timeout && may_be_silent ? 3 * process.heartbeat() : 0;
  const RetrySpec* retry = spec.retry ? &*spec.retry : nullptr;
  const std::size_t before = inquest.draft.size();
  const Time patience = patience_for(inquest, spec, loss) + silence;
  inquest.retry_for(path_of(spec) + Path{"retry"}, retry, spare_attempts, patience);
  if (inquest.draft.size() == before && retry != nullptr && loss.victims.most_attempts >= retry->max_attempts) {
    inquest.draft.set(path_of(spec) + Path{"retry", "max_attempts"},
                      std::min<std::int64_t>(2 * std::int64_t{retry->max_attempts}, INT32_MAX));
  }
}

/// The broker closes the channel for a message that is too large, and for an exchange that is missing.
void mend_refusal(Inquest& inquest, const PublisherSpec& publisher, const MessageClass& message) {
  constexpr std::int64_t mebibyte = 1 << 20;
  constexpr std::int64_t largest_limit = 512 * mebibyte;
  const std::int64_t size = std::min(high_draw(message.size) * (message.size.is_constant() ? 1 : 4), largest_limit);
  if (std::cmp_greater(size, inquest.draft.limits().max_message_size)) {
    const std::int64_t limit = std::min(round_up(static_cast<double>(size) / mebibyte) * mebibyte, largest_limit);
    inquest.draft.add(
        {fmt::format("broker.max_message_size: {}MiB", limit / mebibyte), {{{"broker", "max_message_size"}, limit}}});
  }
  if (const Topology::Exchange* exchange = inquest.draft.find_exchange(publisher.vhost, message.exchange)) {
    keep_if_fleeting(inquest, *exchange);
  }
}

void mend_closed_channel(Inquest& inquest, const PublisherSpec& publisher, const Loss& loss) {
  const MessageClass& message = inquest.message_of(loss);
  const std::string exchange = qualified_name(publisher.vhost, message.exchange);
  const auto deletes_it = [&](const FaultSpec& fault) {
    return fault.kind == FaultKind::exchange_deleted && fault.aims_at(exchange);
  };
  const bool is_written = inquest.draft.find_exchange(publisher.vhost, message.exchange) != nullptr;
  if (!is_written && inquest.vhost_of(loss).find_exchange(message.exchange) == nullptr) {
    inquest.draft.advise(fmt::format("it takes an exchange '{}' that exists, with its bindings", exchange));
    return;
  }
  if (inquest.strikes_for_good(deletes_it)) {
    inquest.draft.advise(fmt::format("nobody should have the permission to delete exchange '{}'", exchange));
    return;
  }
  const std::size_t before = inquest.draft.size();
  mend_refusal(inquest, publisher, message);
  for (const MessageClass& other : publisher.classes) {
    if (loss.cause == Cause::bystander && &other != &message) {
      mend_refusal(inquest, publisher, other);
    }
  }
  if (inquest.has_struck(deletes_it)) {
    // The exchange may come back before its bindings do.
    publisher.declares ? resend_returns(inquest, loss) : resend(inquest, loss);
  } else if (loss.cause == Cause::bystander || (inquest.draft.size() == before && !is_written)) {
    resend(inquest, loss);
  }
}

}  // namespace

Path path_of_message_key(const Inquest& inquest, const Loss& loss, const std::string& key) {
  const MessageClass& message = inquest.message_of(loss);
  return path_of(inquest.publisher_of(loss)->spec()) +
         (message.own_keys.contains(key) ? Path{"classes", message.name, key} : Path{key});
}

void resend(Inquest& inquest, const Loss& loss) {
  const Publisher* publisher = inquest.publisher_of(loss);
  if (publisher == nullptr) {
    return;
  }
  const PublisherSpec& spec = publisher->spec();
  if (loss.fate == Fate::failed && is_cut_off_for_good(inquest, spec, loss)) {
    inquest.draft.advise("the publisher never reaches the broker again");
    return;
  }
  const bool needs_durable = loss.cause == Cause::publisher_crash || has_crashed(inquest, *publisher);
  if (loss.cause != Cause::not_connected || needs_durable || spec.outbox) {
    ask_for_confirms(inquest, spec, loss.cause);
  }
  if (needs_durable || spec.outbox) {
    keep_in_outbox(inquest, spec, needs_durable);
  } else {
    try_again(inquest, *publisher, loss);
  }
  if (spec.give_up_after) {
    inquest.draft.set(path_of(spec) + Path{"give_up_after"}, nullptr);
  }
  stay_connected(inquest, *publisher);
}

void resend_returns(Inquest& inquest, const Loss& loss) {
  if (const Publisher* publisher = inquest.publisher_of(loss)) {
    const PublisherSpec& spec = publisher->spec();
    if (!inquest.message_of(loss).mandatory) {
      inquest.draft.set(path_of_message_key(inquest, loss, "mandatory"), true);
    }
    if (spec.on_return == Reaction::ignore || (spec.on_return == Reaction::give_up && !spec.outbox)) {
      inquest.draft.set(path_of(spec) + Path{"on_return"}, "retry");
    }
    resend(inquest, loss);
  }
}

void mend_publisher(Inquest& inquest, const Loss& loss) {
  const Publisher* publisher = inquest.publisher_of(loss);
  if (publisher == nullptr) {
    return;
  }
  const PublisherSpec& spec = publisher->spec();
  if (loss.cause == Cause::channel_error || loss.cause == Cause::bystander) {
    mend_closed_channel(inquest, spec, loss);
    return;
  }
  if (loss.cause == Cause::publisher_crash) {
    keep_in_outbox(inquest, spec, true);
  }
  if (const auto& idle = inquest.scenario.network.idle_timeout; idle && loss.cause == Cause::idle_timeout) {
    const Time heartbeat = publisher->instances().front().process().heartbeat();
    if (heartbeat == 0 || heartbeat >= *idle) {
      inquest.set_for_connection(spec, "heartbeat", heartbeat_within(*idle));
    }
  }
  if (!spec.sends_idle_heartbeats && (loss.cause == Cause::idle_timeout || loss.cause == Cause::heartbeat_timeout)) {
    inquest.set_for_connection(spec, "idle_heartbeats", true);
  }
  if (const auto& timeout = spec.confirm.timeout; timeout && loss.cause == Cause::uncommitted) {
    const Time wait = std::max(high_draw(*timeout), patience_for(inquest, spec, loss));
    inquest.draft.set(path_of(spec) + Path{"confirm", "timeout"}, round_up_time(2 * wait));
  }
  resend(inquest, loss);
}

}  // namespace brokersim::remedies
