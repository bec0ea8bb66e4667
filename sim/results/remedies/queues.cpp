// Remedies for what a queue drops, refuses or forgets.

#include <fmt/format.h>

#include "sim/results/remedies/inquest.hpp"

namespace brokersim::remedies {
namespace {

constexpr double margin = 1.25;

/// Calls `visit` for each group of messages that any cause took in this queue.
template <typename Visit>
void for_each_victim_in(const Inquest& inquest, Account account, Visit visit) {
  for (const auto& [harm, groups] : inquest.ledger.totals().victims) {
    for (auto group = groups.lower_bound({account, 0}); group != groups.end() && group->first.first == account;
         ++group) {
      visit(harm.second, group->first.second, group->second);
    }
  }
}

/// Raises the limits of a queue so that it holds all that it turned away in this run.
void make_room(Inquest& inquest, const Loss& loss, Account account) {
  const core::Queue& queue = inquest.queue(account, loss.victims.earliest.time);
  const Totals::Queue& totals = inquest.ledger.totals().queues[account];
  std::uint64_t turned_away = totals.shed;
  std::int64_t size = high_draw(inquest.message_of(loss).size);
  for_each_victim_in(inquest, account, [&](Cause cause, std::uint32_t kind, const Totals::Victims& victims) {
    if (cause == Cause::overflow || cause == Cause::queue_full || cause == Cause::dead_letter_refused) {
      turned_away += victims.count;
      size = std::max(size, high_draw(inquest.ledger.kind(kind).message->size));
    }
  });
  // A copy that was dropped is no victim if a duplicate of it was dropped too, or got through.
  const std::uint64_t served = totals.fates[Fate::processed] + totals.duplicates + totals.handed_on;
  turned_away = std::max(turned_away, totals.copies - std::min(totals.copies, served));
  // What was refused and then sent again waited in its publisher, and will now wait here.
  for (const Publisher& publisher : inquest.world.publishers()) {
    turned_away += queue.settings().overflow != core::Overflow::drop_head ? publisher.statistics().nacked : 0;
  }
  const bool never_drains = inquest.consumers_of(account).empty() && queue.settings().message_ttl == never;
  const std::uint64_t held =
      never_drains ? totals.copies : queue.statistics().max_ready + queue.statistics().max_unacked;
  const auto messages = static_cast<double>(std::max<std::uint64_t>(std::min(held + turned_away, totals.copies), 1));
  const core::QueueSettings& settings = queue.settings();
  const bool is_too_short = messages > static_cast<double>(settings.max_length);
  if (is_too_short || (settings.max_length != core::unlimited && settings.max_bytes == core::unlimited)) {
    const double least = static_cast<double>(settings.max_length) + 1;
    Edit(inquest.draft, queue).raise("max-length", round_up(std::max(margin * messages, least))).finish();
  }
  const double bytes = messages * static_cast<double>(size);
  if (settings.max_bytes != core::unlimited && (!is_too_short || bytes > static_cast<double>(settings.max_bytes))) {
    const double least =
        static_cast<double>(settings.max_bytes) + static_cast<double>(turned_away) * static_cast<double>(size);
    Edit(inquest.draft, queue).raise("max-length-bytes", round_up(margin * std::max(bytes, least))).finish();
  }
}

/// Whether the queue drains, and the publisher's attempts would outlast the run if only it acted on a nack.
bool only_ignores_nacks(const Inquest& inquest, const Loss& loss) {
  const Publisher* publisher = inquest.publisher_of(loss);
  if (publisher == nullptr || loss.victims.senders != std::set{unrouted}) {
    return false;
  }
  const PublisherSpec& spec = publisher->spec();
  const core::Queue& queue = inquest.queue(loss.account);
  return publisher->statistics().nacked > 0 && spec.on_nack != Reaction::retry && spec.retry && !spec.give_up_after &&
         spec.retry->max_attempts > loss.victims.count && span_of(*spec.retry) > 10 * inquest.world.length() &&
         inquest.world.outcome() == Outcome::drained && queue.ready() == 0 &&
         inquest.ledger.totals().queues[loss.account].fates[Fate::processed] > 0;
}

/// The longest that a message would have waited in this queue.
Time longest_wait(const Inquest& inquest, Account account) {
  const Totals::Queue& totals = inquest.ledger.totals().queues[account];
  const std::uint64_t finished = totals.fates[Fate::processed];
  const std::uint64_t left = totals.copies - std::min(totals.copies, finished);
  double wait = to_seconds(inquest.longest_outage([](const FaultSpec&) { return true; }));
  double start = 0;
  double call = 0;
  for (const Consumer* consumer : inquest.consumers_of(account)) {
    const ConsumerSpec& spec = consumer->spec();
    start = std::max(start, to_seconds(high_draw(spec.start) + high_draw(spec.reconnect_interval)));
    call = std::max(call, to_seconds(high_draw(spec.handler.time)) / spec.concurrency / std::max(spec.instances, 1U));
  }
  // A queue that was always served within the run's length went at least at this pace.
  const double pace =
      finished > 0 ? to_seconds(inquest.world.length()) / static_cast<double>(finished) : to_seconds(forever);
  wait += start + static_cast<double>(left) * std::max(pace, call);
  const bool has_drained = inquest.world.outcome() == Outcome::drained;
  return has_drained ? static_cast<Time>(std::min(wait, to_seconds(inquest.scenario.duration)) * second)
                     : inquest.scenario.duration;
}

void lengthen_ttl(Inquest& inquest, const Loss& loss, Account account) {
  const core::Queue& queue = inquest.queue(account, loss.victims.earliest.time);
  const Time ttl = queue.settings().message_ttl;
  const MessageClass& message = inquest.message_of(loss);
  const Time shortest = std::min(ttl, message.ttl ? high_draw(*message.ttl) : never);
  const std::int64_t seconds =
      round_up(2 * to_seconds(std::max(longest_wait(inquest, account), shortest == never ? 0 : shortest)));
  if (ttl < seconds * second) {
    Edit(inquest.draft, queue).raise("message-ttl", seconds * 1000).finish();
  }
  const std::string time = fmt::format("{}s", seconds);
  if (message.ttl && message.ttl->center < seconds * second && inquest.publisher_of(loss) != nullptr) {
    inquest.draft.set(path_of_message_key(inquest, loss, "ttl"), time);
  }
  for (const Account sender : loss.victims.senders) {
    for (const Consumer* consumer : inquest.consumers_of(sender)) {
      for_each_onward(consumer->spec(), message.name, [&](const OnwardSpec& onward, const Path& section) {
        if (onward.ttl && *onward.ttl < seconds * second) {
          inquest.draft.set(section + Path{"ttl"}, time);
        }
      });
    }
  }
}

/// Whether a consumer would have come to the messages in the end.
bool is_served(const Inquest& inquest, Account account) {
  return std::ranges::any_of(inquest.consumers_of(account), [](const Consumer* consumer) {
    return consumer->spec().ack != AckMode::never && !consumer->instances().front().process().is_gone();
  });
}

void make_persistent(Inquest& inquest, const Loss& loss) {
  const MessageClass& message = inquest.message_of(loss);
  if (!message.persistent && inquest.publisher_of(loss) != nullptr) {
    inquest.draft.set(path_of_message_key(inquest, loss, "persistent"), true);
  }
  // A copy keeps its delivery mode on later hops, so any hop on its way may have made it transient.
  for (const Account sender : loss.victims.passed) {
    for (const Consumer* consumer : inquest.consumers_of(sender)) {
      for_each_onward(consumer->spec(), message.name, [&](const OnwardSpec& onward, const Path& section) {
        if (!onward.persistent.value_or(true)) {
          inquest.draft.set(section + Path{"persistent"}, true);
        }
      });
      if (const auto& shovel = consumer->spec().shovel;
          shovel && core::find_as<std::int64_t>(shovel->publish_properties, "delivery_mode") == 1) {
        inquest.draft.set(inquest.draft.path_of(*shovel, {"dest-publish-properties", "delivery_mode"}), 2);
      }
    }
  }
}

void make_quorum(Inquest& inquest, const core::Queue& queue, Account account) {
  if (queue.type() == core::QueueType::quorum) {
    return;
  }
  Edit(inquest.draft, queue).make_quorum(queue).finish();
  suit_consumers_to_quorum(inquest, account);
}

void mend_cycle(Inquest& inquest, const Loss& loss) {
  // To send the dead letters of a delay queue elsewhere would end the retries that it is for.
  const std::size_t before = inquest.draft.size();
  const core::Queue& queue = inquest.queue(loss.account, loss.victims.earliest.time);
  const auto& address = queue.settings().dead_letters;
  const bool delays = inquest.consumers_of(loss.account).empty() && !queue.settings().has_length_limit() && address &&
                      address->routing_key != queue.name();
  for (const Account sender : loss.victims.senders) {
    if (sender != unrouted && delays && is_served(inquest, sender) && inquest.ledger.totals().queues[sender].shed > 0) {
      lengthen_ttl(inquest, loss, sender);
      make_room(inquest, loss, sender);
    }
  }
  if (inquest.draft.size() == before) {
    park_dead_letters(inquest.draft, queue);
  }
}

}  // namespace

void suit_consumers_to_quorum(Inquest& inquest, Account account) {
  for (const Consumer* consumer : inquest.consumers_of(account)) {
    if (consumer->spec().global_prefetch == GlobalPrefetch::on) {
      inquest.draft.set({"consumers", consumer->name(), "global_prefetch"}, false);
    }
  }
}

void hold_dead_letters(Inquest& inquest, const Loss& loss, Account source) {
  const core::Queue& queue = inquest.queue(source, loss.victims.earliest.time);
  if (const ShovelSpec* owner = inquest.owner_of(source); owner != nullptr || queue.settings().at_least_once) {
    return;
  }
  dead_letter_at_least_once(inquest.draft, queue);
  suit_consumers_to_quorum(inquest, source);
  // It will refuse what it has dead-lettered for its length so far.
  if (queue.settings().has_length_limit() && queue.settings().overflow != core::Overflow::reject_publish &&
      inquest.ledger.totals().queues[source].shed > 0) {
    make_room(inquest, loss, source);
  }
}

void confirm_senders(Inquest& inquest, const Loss& loss) {
  const bool is_dead_letter = loss.cause == Cause::dead_letter_not_written || loss.cause == Cause::dead_letter_refused;
  for (const Account sender : loss.victims.senders) {
    if (sender == unrouted) {
      if (!is_dead_letter) {
        resend(inquest, loss);
      }
      continue;
    }
    // A dead letter stays one when a shovel moves it.
    confirm_onward(inquest, sender, inquest.ledger.class_of(loss.kind));
    if ((is_dead_letter || loss.cause == Cause::not_synced) &&
        inquest.ledger.totals().queues[sender].dead_lettered > 0) {
      hold_dead_letters(inquest, loss, sender);
    }
  }
}

void keep_through_faults(Inquest& inquest, const Loss& loss) {
  const core::Queue& queue = inquest.queue(loss.account, loss.victims.earliest.time);
  if (inquest.owner_of(loss.account) != nullptr) {
    return;
  }
  if (queue.declaration().auto_delete || inquest.has_restarted()) {
    keep_queue(inquest.draft, queue);
  }
  const bool lost_power =
      inquest.has_struck([](const FaultSpec& fault) { return fault.kind == FaultKind::power_loss; });
  if (lost_power) {
    make_quorum(inquest, queue, loss.account);
  } else if (inquest.has_restarted() && queue.type() == core::QueueType::classic) {
    make_persistent(inquest, loss);
  }
  if (lost_power || inquest.has_struck([](const FaultSpec& fault) { return fault.kind == FaultKind::broker_kill; })) {
    confirm_senders(inquest, loss);
  }
}

void mend_queue(Inquest& inquest, const Loss& loss) {
  const core::Queue& queue = inquest.queue(loss.account, loss.victims.earliest.time);
  const bool is_replicated = queue.type() == core::QueueType::quorum;
  switch (loss.cause) {
    case Cause::queue_full:
      if (only_ignores_nacks(inquest, loss)) {
        inquest.draft.set({"publishers", inquest.publisher_of(loss)->name(), "on_nack"}, "retry");
        break;
      }
      for (const Account sender : loss.victims.senders) {
        confirm_onward(inquest, sender, inquest.ledger.class_of(loss.kind));
      }
      [[fallthrough]];
    case Cause::overflow: make_room(inquest, loss, loss.account); break;
    case Cause::expired:
      if (is_served(inquest, loss.account)) {
        lengthen_ttl(inquest, loss, loss.account);
      } else {
        park_dead_letters(inquest.draft, queue);
      }
      break;
    case Cause::dead_letter_cycle: mend_cycle(inquest, loss); break;
    case Cause::dead_letter_refused:
      if (queue.settings().has_length_limit() && queue.settings().overflow != core::Overflow::drop_head) {
        make_room(inquest, loss, loss.account);
        if (!inquest.has_restarted()) {
          break;
        }
      }
      confirm_senders(inquest, loss);
      break;
    case Cause::queue_not_durable: keep_queue(inquest.draft, queue); [[fallthrough]];
    case Cause::not_persistent: make_persistent(inquest, loss); break;
    case Cause::not_synced:
      make_quorum(inquest, queue, loss.account);
      confirm_senders(inquest, loss);
      break;
    case Cause::queue_down:
      if (inquest.scenario.broker.nodes > 1) {
        make_quorum(inquest, queue, loss.account);
      }
      confirm_senders(inquest, loss);
      break;
    default:
      // A classic queue confirms a transient message without writing it.
      if (!is_replicated && loss.cause != Cause::died_with_channel) {
        make_persistent(inquest, loss);
      }
      confirm_senders(inquest, loss);
  }
}

}  // namespace brokersim::remedies
