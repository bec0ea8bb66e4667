#include "sim/world/ledger/bookkeeper.hpp"

#include <algorithm>
#include <new>
#include <set>

namespace brokersim {
namespace {

using core::Exit;

/// Collects the route's queues, and every queue that the message could reach next as a dead letter or after a delay.
void collect_later_queues(const core::Route& route, const core::Content& content, std::set<const core::Queue*>& found) {
  for (const core::Queue* queue : route.queues) {
    if (!found.insert(queue).second) {
      continue;
    }
    if (const auto& address = queue->settings().dead_letters) {
      const core::Content& letter = content.dead_lettered(queue->name(), core::DeathReason::rejected, *address, 0);
      collect_later_queues(queue->vhost().route(letter), letter, found);
    } else if (queue->vhost().is_delay_store(*queue)) {
      collect_later_queues(queue->vhost().route_from_store(*queue, content.after_delay()), content.after_delay(),
                           found);
    }
  }
}

Cause cause_of_death(core::DeathReason reason) {
  switch (reason) {
    case core::DeathReason::rejected: return Cause::rejected;
    case core::DeathReason::expired: return Cause::expired;
    case core::DeathReason::maxlen: return Cause::overflow;
    case core::DeathReason::delivery_limit: break;
  }
  return Cause::delivery_limit;
}

}  // namespace

Bookkeeper::Bookkeeper(Ledger& ledger, Accounts& accounts, const Scenario& scenario, core::Broker& broker)
    : ledger_(ledger),
      accounts_(accounts),
      intact_(scenario, broker),
      limits_(broker.limits()),
      is_cluster_(scenario.broker.nodes > 1) {
  for (const ConsumerSpec& consumer : scenario.consumers) {
    for (const std::string& queue : consumer.queues) {
      consumed_.insert(accounts.of(accounts.called(broker.vhost(consumer.vhost), queue)));
    }
  }
}

void Bookkeeper::plan(std::uint32_t kind, core::VirtualHost& vhost, const core::Content& content,
                      const std::vector<std::string>& must_reach) {
  plans_.resize(std::max<std::size_t>(plans_.size(), kind + 1));
  Plan& plan = plans_[kind];
  plan.vhost = &vhost;
  const core::Route& route = vhost.route(content);
  std::set<const core::Queue*> reachable;
  if (!must_reach.empty()) {
    collect_later_queues(route, content, reachable);
  }
  for (const std::string& name : must_reach) {
    const core::Queue* queue = &accounts_.called(vhost, name);
    plan.promises.push_back({accounts_.of(*queue), reachable.contains(queue)});
  }
}

void Bookkeeper::count_holds(const core::Observation& observation) {
  using Kind = core::Observation::Kind;
  std::int64_t copies = 0;
  std::int64_t holds = 0;
  switch (observation.kind) {
    case Kind::published:
      copies = std::ssize(observation.route->queues);
      holds = copies - 1;
      break;
    case Kind::forwarded: copies = holds = 1; break;
    case Kind::left: copies = holds = -1; break;
    case Kind::restored: copies = 1; break;
    case Kind::shadowed: holds = 1; break;
    case Kind::abandoned:
    case Kind::forgotten: holds = -1; break;
    case Kind::rerouted:
    case Kind::enqueued:
    case Kind::requeued:
    case Kind::dead_lettered: break;
  }
  count_queued(observation.message, copies);
  if (holds < 0) {
    ledger_.release(observation.message.ticket);
  } else {
    ledger_[observation.message.ticket].holds += static_cast<std::uint32_t>(holds);
  }
}

void Bookkeeper::observe(const core::Observation& observation) {
  if (!ledger_.decides_fates()) [[unlikely]] {
    count_holds(observation);
    return;
  }
  using Kind = core::Observation::Kind;
  const Ticket ticket = observation.message.ticket;
  const auto leg = [&] { return ledger_.leg_of(observation.message, accounts_.of(*observation.queue)); };
  switch (observation.kind) {
    case Kind::published:
      count_queued(observation.message, static_cast<std::int64_t>(observation.route->queues.size()));
      if (observation.message.content->label() == 0) {
        published(observation.message, *observation.route);
      } else {
        published_onward(observation.message, *observation.route);
      }
      break;
    case Kind::abandoned:
      drop_attempt(observation.message,
                   observation.exit == Exit::refused ? Cause::channel_error : circumstance_.abandoned);
      break;
    case Kind::rerouted: rerouted(observation, leg()); break;
    case Kind::forwarded:
      count_queued(observation.message, 1);
      ledger_.forward(ticket, leg(), observation.guard != nullptr);
      break;
    case Kind::enqueued:
      if (observation.guard != nullptr) {
        ledger_.hand_on(ticket, ledger_.paths().source_of(*observation.message.content));
      }
      ledger_.enqueue(ticket, leg(), observation.guard != nullptr);
      break;
    case Kind::requeued: ledger_.requeue(ticket, leg()); break;
    case Kind::dead_lettered:
      ledger_.dead_letter(ticket, accounts_.of(*observation.queue), cause_of_death(observation.reason));
      break;
    case Kind::left: left(observation, leg()); break;
    case Kind::shadowed: ledger_.hold(ticket); break;
    case Kind::forgotten: ledger_.release(ticket); break;
    case Kind::restored:
      count_queued(observation.message, 1);
      ledger_.restore(ticket, leg());
      break;
  }
}

// Memory is checked by the number of copies too, since one message can go to any number of queues.
void Bookkeeper::check_backlog() {
  constexpr std::int64_t most_copies = 100'000'000;
  if (queued_messages_ > most_copies) {
    throw std::bad_alloc();
  }
  ledger_.check_memory();
  checked_up_to_ = queued_messages_ + copies_between_checks;
}

// The record of a refused message may be free by now, but nothing has used it again.
std::shared_ptr<const std::string> Bookkeeper::trigger_for(const std::string& error) const {
  return std::make_shared<const std::string>(announced_ ? ledger_.name_of(*announced_) + ": " + error : error);
}

void Bookkeeper::drop_attempt(const core::Message& message, Cause cause) {
  if (const Leg source = ledger_.paths().source_of(*message.content); source.account == unrouted) {
    ledger_.drop_attempt(message.ticket, cause);
  } else {
    ledger_.drop(message.ticket, source,
                 cause == Cause::unroutable ? Cause::republish_unroutable : Cause::republish_lost);
    ledger_.release(message.ticket);
  }
}

void Bookkeeper::on_node_failure(const core::Queue& queue, Time until) {
  if (is_mirrored(queue)) {
    lose_sight_of(queue, until);
  }
}

void Bookkeeper::lose_sight_of(const core::Queue& queue, Time until) {
  if (!ledger_.decides_fates()) {
    return;
  }
  const Account account = accounts_.of(queue);
  ledger_.lose_sight_of(account, until);
  queue.for_each_copy([&](const core::Entry& entry, core::Place /*place*/) {
    ledger_.leave_model(entry.message.ticket, ledger_.leg_of(entry.message, account));
  });
}

void Bookkeeper::left(const core::Observation& observation, Leg leg) {
  const Ticket ticket = observation.message.ticket;
  switch (observation.exit) {
    case Exit::acknowledged:
    case Exit::sent_without_ack: ledger_.acknowledge(ticket, leg); break;
    case Exit::handed_on: ledger_.hand_on(ticket, leg); break;
    case Exit::handed_back:
    case Exit::released: break;
    case Exit::unmodelled: ledger_.leave_model(ticket, leg); break;
    default:
      if (observation.guard == nullptr) {
        destroyed(observation, leg);
      }
  }
  count_queued(observation.message, -1);
  ledger_.leave(ticket);
}

void Bookkeeper::destroyed(const core::Observation& observation, Leg leg) {
  const Ticket ticket = observation.message.ticket;
  const Exit exit = observation.exit;
  const bool found_no_queue =
      exit == Exit::dead_letter_unroutable || exit == Exit::dead_letter_cycle || exit == Exit::unroutable_after_delay;
  const bool ran_out = exit == Exit::expired || exit == Exit::dead_letter_exchange_missing ||
                       exit == Exit::dead_letter_unroutable || observation.queue->statistics().expired;
  if (found_no_queue && has_gone_on_) {
    ledger_.hand_on(ticket, leg);
  } else if (ran_out && !consumed_.contains(leg.account) && ledger_.now() >= spares_parked_from_) {
    ledger_.count_copy(ticket, leg, {PendingState::parked, Site::queue}, true);
  } else {
    ledger_.drop(ticket, leg, cause_of(observation));
  }
}

Cause Bookkeeper::cause_of(const core::Observation& observation) const {
  const bool is_dead_letter = observation.message.content->is_dead_letter();
  switch (observation.exit) {
    case Exit::refused: return is_dead_letter ? Cause::dead_letter_refused : Cause::queue_full;
    case Exit::queue_down: return is_dead_letter ? Cause::dead_letter_refused : Cause::queue_down;
    case Exit::died_with_channel: return Cause::died_with_channel;
    case Exit::sent_to_nobody: return Cause::auto_ack;
    case Exit::rejected: return Cause::rejected;
    case Exit::expired: return Cause::expired;
    case Exit::overflowed: return Cause::overflow;
    case Exit::delivery_limit: return Cause::delivery_limit;
    case Exit::dead_letter_exchange_missing: return Cause::dead_letter_exchange_missing;
    case Exit::dead_letter_unroutable: return Cause::dead_letter_unroutable;
    case Exit::dead_letter_cycle: return Cause::dead_letter_cycle;
    case Exit::unroutable_after_delay: return Cause::unroutable_after_delay;
    case Exit::queue_not_durable: return Cause::queue_not_durable;
    case Exit::not_persistent: return Cause::not_persistent;
    case Exit::not_written:
      if (observation.queue->vhost().is_delay_store(*observation.queue)) {
        return Cause::delay_not_written;
      }
      if (circumstance_.power_failed && observation.queue->storage() == core::Queue::Storage::index) {
        return Cause::not_synced;
      }
      return is_dead_letter ? Cause::dead_letter_not_written : Cause::not_written;
    case Exit::purged:
    case Exit::queue_deleted: return Cause::queue_deleted;
    case Exit::acknowledged:
    case Exit::sent_without_ack:
    case Exit::handed_on:
    case Exit::handed_back:
    case Exit::released:
    case Exit::unmodelled: break;
  }
  throw std::logic_error("the ledger does not balance: a copy that was not destroyed has no cause");
}

}  // namespace brokersim
