#include "sim/ledger/bookkeeper.hpp"

#include <algorithm>
#include <new>
#include <set>

namespace brokersim {
namespace {

using core::Exit;

/// Every queue that the message could get to from these, by dead-lettering or after a delay.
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
  constexpr std::array causes{Cause::rejected, Cause::expired, Cause::overflow, Cause::delivery_limit};
  return causes.at(static_cast<std::size_t>(reason));
}

}  // namespace

Bookkeeper::Plan Bookkeeper::plan_of(const core::Route& route) {
  return {route.topology_version, route.caught_by_alternate, {route.queues.begin(), route.queues.end()}, {}};
}

void Bookkeeper::plan_onward(core::VirtualHost& vhost, const core::Content& first) {
  onward_plans_[&first] = plan_of(vhost.route(first));
}

void Bookkeeper::plan_like(const core::Content& content, const core::Content& first) {
  onward_plans_.emplace(&content, onward_plans_.at(&first));
}

void Bookkeeper::plan(std::uint32_t kind, core::VirtualHost& vhost, const core::Content& content,
                      const std::vector<std::string>& must_reach) {
  plans_.resize(std::max<std::size_t>(plans_.size(), kind + 1));
  const core::Route& route = vhost.route(content);
  Plan& plan = plans_[kind];
  plan = plan_of(route);
  std::set<const core::Queue*> reachable;
  if (!must_reach.empty()) {
    collect_later_queues(route, content, reachable);
  }
  for (const std::string& name : must_reach) {
    const core::Queue* queue = vhost.find_queue(name);
    plan.promises.push_back({accounts_.of(*queue), reachable.contains(queue)});
  }
}

void Bookkeeper::observe(const core::Observation& observation) {
  using Kind = core::Observation::Kind;
  const Ticket ticket = observation.message.ticket;
  const Account account = observation.queue != nullptr ? accounts_.of(*observation.queue) : unrouted;
  switch (observation.kind) {
    case Kind::published:
      count_queued(observation.message, static_cast<std::int64_t>(observation.route->queues.size()));
      if (origin_ == unrouted) {
        published(ticket, *observation.route);
      } else {
        published_onward(observation.message, *observation.route);
      }
      break;
    case Kind::abandoned:
      drop_attempt(ticket, origin_, observation.exit == Exit::refused ? Cause::channel_error : circumstance_.abandoned);
      break;
    case Kind::forwarded:
      count_queued(observation.message, 1);
      ledger_.forward(ticket, account, observation.guard != nullptr);
      break;
    case Kind::enqueued:
      if (observation.guard != nullptr) {
        ledger_.hand_on(ticket, accounts_.of(*observation.guard));
      }
      ledger_.enqueue(ticket, account, observation.guard != nullptr);
      break;
    case Kind::requeued: ledger_.requeue(ticket, account); break;
    case Kind::dead_lettered: ledger_.dead_letter(ticket, account, cause_of_death(observation.reason)); break;
    case Kind::left: left(observation, account); break;
    case Kind::shadowed: ledger_.hold(ticket); break;
    case Kind::forgotten: ledger_.release(ticket); break;
    case Kind::restored:
      count_queued(observation.message, 1);
      ledger_.restore(ticket, account);
      break;
  }
}

// One message can fill any number of queues.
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

void Bookkeeper::drop_attempt(Ticket ticket, Account origin, Cause cause) {
  if (origin == unrouted) {
    ledger_.drop_attempt(ticket, cause);
  } else {
    ledger_.drop(ticket, origin, cause == Cause::unroutable ? Cause::republish_unroutable : Cause::republish_lost);
    ledger_.release(ticket);
  }
}

void Bookkeeper::published_onward(const core::Message& message, const core::Route& route) {
  if (route.queues.empty()) {
    drop_attempt(message.ticket, origin_, Cause::unroutable);
    return;
  }
  ledger_.hand_on(message.ticket, origin_);
  for (const core::Queue* queue : route.queues) {
    ledger_.forward(message.ticket, accounts_.of(*queue), false, Repeat::republished);
  }
  if (const Plan& plan = onward_plans_.at(message.content); route.topology_version != plan.topology_version) {
    owe_missing_routes(message.ticket, plan, route);
  }
  ledger_.release(message.ticket);
}

void Bookkeeper::published(Ticket ticket, const core::Route& route) {
  for (const core::Queue* queue : route.queues) {
    ledger_.route(ticket, accounts_.of(*queue));
  }
  const Plan& plan = plans_[ledger_[ticket].kind];
  if (route.topology_version != plan.topology_version) [[unlikely]] {
    owe_missing_routes(ticket, plan, route);
  }
  if (route.caught_by_alternate) {
    for (const Promise& promise : plan.promises) {
      if (!promise.is_indirect) {
        ledger_.excuse(ticket, promise.account);
      }
    }
  }
  if (route.queues.empty()) {
    ledger_.drop_attempt(ticket, Cause::unroutable);
  } else {
    ledger_.release(ticket);
  }
}

void Bookkeeper::owe_missing_routes(Ticket ticket, const Plan& plan, const core::Route& route) {
  for (const core::Queue* queue : plan.queues) {
    // A queue that nobody ever used expires without any fault.
    if (queue->statistics().expired && !queue->statistics().had_consumers) {
      continue;
    }
    const Account account = accounts_.of(*queue);
    ledger_.owe(ticket, account, Cause::route_removed);
    if (route.caught_by_alternate && !plan.caught_by_alternate) {
      ledger_.excuse(ticket, account);
    }
  }
}

void Bookkeeper::left(const core::Observation& observation, Account account) {
  const Ticket ticket = observation.message.ticket;
  switch (observation.exit) {
    case Exit::acknowledged:
    case Exit::sent_without_ack: ledger_.acknowledge(ticket, account); break;
    case Exit::handed_on: ledger_.hand_on(ticket, account); break;
    case Exit::handed_back:
    case Exit::released: break;
    case Exit::unmodelled: ledger_.leave_model(ticket, account); break;
    default:
      if (observation.guard == nullptr) {
        ledger_.drop(ticket, account, cause_of(observation));
      }
  }
  count_queued(observation.message, -1);
  ledger_.leave(ticket);
}

Cause Bookkeeper::cause_of(const core::Observation& observation) const {
  const bool is_dead_letter = observation.message.content->is_dead_letter();
  switch (observation.exit) {
    case Exit::refused: return is_dead_letter ? Cause::dead_letter_refused : Cause::queue_full;
    case Exit::queue_down: return is_dead_letter ? Cause::dead_letter_refused : Cause::queue_down;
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
      if (circumstance_.power_failed && observation.queue->storage() == core::Queue::Storage::index) {
        return Cause::not_synced;
      }
      return is_dead_letter ? Cause::dead_letter_not_written : Cause::not_written;
    default: return Cause::queue_deleted;
  }
}

}  // namespace brokersim
