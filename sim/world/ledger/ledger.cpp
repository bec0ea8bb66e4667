#include "sim/world/ledger/ledger.hpp"

#include <algorithm>
#include <new>

namespace brokersim {

Ledger::Ledger(const Engine& engine, TraceNames names, TraceSink* trace)
    : engine_(engine), names_(std::move(names)), trace_(trace), arrivals_(names_.publishers.size()) {
  open_account("(unrouted)");
  totals_.unprocessed.resize(names_.publishers.size());
}

Account Ledger::open_account(std::string queue) {
  names_.queues.push_back(std::move(queue));
  orders_.emplace_back();
  totals_.queues.emplace_back();
  if (has_begun_trace_) {
    trace_->add_queue(names_.queues.back());
  }
  return static_cast<Account>(names_.queues.size() - 1);
}

void Ledger::begin_trace() {
  if (trace_ != nullptr) {
    trace_->begin(names_);
    has_begun_trace_ = true;
  }
}

std::uint32_t Ledger::add_kind(std::uint32_t publisher, const MessageClass& message, bool is_backlog) {
  const std::string& class_name = message.name;
  auto known = std::find(names_.classes.begin(), names_.classes.end(), class_name);
  if (known == names_.classes.end()) {
    known = names_.classes.insert(known, class_name);
  }
  kinds_.push_back({publisher, static_cast<std::int32_t>(known - names_.classes.begin()), &message, true, is_backlog});
  return static_cast<std::uint32_t>(kinds_.size() - 1);
}

std::string Ledger::name_of(std::uint32_t kind, std::uint64_t number) const {
  return names_.publishers[kinds_[kind].publisher] + "/" + std::to_string(number);
}

void Ledger::grow() {
  constexpr std::size_t most_open_messages = 50'000'000;
  constexpr std::size_t chunks_between_checks = 1024;
  if (chunks_.size() * chunk_size >= most_open_messages) {
    throw std::bad_alloc();
  }
  // One event can produce any number of messages.
  if ((chunks_.size() + 1) % chunks_between_checks == 0) {
    check_memory();
  }
  chunks_.push_back(std::make_unique<std::array<Record, chunk_size>>());
  for (std::size_t offset = 1; offset <= chunk_size; ++offset) {
    free_.push_back(static_cast<Ticket>(chunks_.size() * chunk_size - offset));
  }
}

Ticket Ledger::produce(std::uint32_t kind, std::uint64_t number) {
  if (free_.empty()) [[unlikely]] {
    grow();
  }
  const Ticket ticket = free_.back();
  free_.pop_back();
  assert(!is_held(ticket));
  Record& record = (*this)[ticket];
  record.number = number;
  record.produced_at = engine_.now();
  record.holds = 1;
  record.attempts = 0;
  record.kind = kind;
  record.unrouted_cause = Cause::none;
  record.is_confirmed = record.was_given_up = record.was_enqueued = record.was_dead_lettered = false;
  record.was_sent = record.has_trigger = record.met_chance = record.is_bouncing = false;
  record.debts.clear();
  ++totals_.produced;
  timeline_.add(Timeline::produced, engine_.now());
  note(Event::produced, ticket);
  return ticket;
}

void Ledger::discount(Ticket ticket) {
  kinds_[(*this)[ticket].kind].is_counted = false;
  --totals_.produced;
  timeline_.add(Timeline::produced, engine_.now(), -1);
}

void Ledger::send(Ticket ticket) {
  Record& record = (*this)[ticket];
  ++record.attempts;
  ++record.holds;
  record.was_sent = true;
  timeline_.add(Timeline::sent, engine_.now());
  note(Event::sent, ticket);
}

void Ledger::confirm(Ticket ticket) {
  if (Record& record = (*this)[ticket]; !record.is_confirmed) {
    record.is_confirmed = true;
    record.is_bouncing = false;
    ++totals_.confirmed;
    timeline_.add(Timeline::confirmed, engine_.now());
  }
  note(Event::confirmed, ticket);
}

void Ledger::give_up(Ticket ticket) {
  (*this)[ticket].was_given_up = true;
  note(Event::gave_up, ticket);
}

void Ledger::forget(Ticket ticket, Cause cause) {
  Record& record = (*this)[ticket];
  record.unrouted_cause = cause;
  record.last_loss_at = engine_.now();
  for (const Debt& owed : record.debts) {
    if (owed.branch == 0 && !owed.is_moved_in) {
      record.debts[owed.leg()].cause = cause;
    }
  }
  note(Event::dropped, ticket, unrouted, -1, cause);
}

void Ledger::blame(Ticket ticket, const std::shared_ptr<const std::string>& trigger) {
  Record& record = (*this)[ticket];
  record.has_trigger = true;
  triggers_[ticket] = trigger;
  if (trace_ != nullptr) {
    trace_->blame(row_about(record), *trigger);
  }
}

void Ledger::drop_attempt(Ticket ticket, Cause cause) {
  Record& record = (*this)[ticket];
  record.unrouted_cause = cause;
  if (!record.was_enqueued) {
    record.last_loss_at = engine_.now();
  }
  note(Event::dropped, ticket, unrouted, -1, cause);
  release(ticket);
}

void Ledger::owe(Ticket ticket, Leg leg, Cause cause) {
  Debt& owed = debt(ticket, leg);
  if (owed.was_reached) {
    return;
  }
  owed.cause = cause;
  if (cause != Cause::never_routed && is_out_of_sight(leg.account)) {
    leave_model(ticket, leg);
    return;
  }
  (*this)[ticket].last_loss_at = engine_.now();
  note(Event::owed, ticket, leg.account, -1, cause);
}

void Ledger::promise(Ticket ticket, Account account, bool is_indirect) {
  owe(ticket, {account}, Cause::never_routed);
  Debt& owed = debt(ticket, {account});
  owed.is_promised = true;
  owed.is_indirect = is_indirect;
}

void Ledger::move_in(Ticket ticket, Leg leg) {
  const Debt* known = (*this)[ticket].debts.find(leg);
  if (leg.branch == 0 && (known == nullptr || (!known->was_reached && known->cause == Cause::never_routed))) {
    debt(ticket, leg).is_moved_in = true;
  }
}

void Ledger::excuse(Ticket ticket, Leg leg) {
  if (!debt(ticket, leg).was_reached) {
    hand_on(ticket, leg);
  }
}

void Ledger::route(Ticket ticket, Leg leg) {
  ++totals_.queues[leg.account].copies;
  debt(ticket, leg).arrive(Repeat::published_again);
  hold(ticket);
  timeline_.add(Timeline::queued, engine_.now());
  note(Event::routed, ticket, leg.account);
}

void Ledger::forward(Ticket ticket, Leg leg, bool is_guarded, Repeat how) {
  ++totals_.queues[leg.account].copies;
  hold(ticket);
  timeline_.add(Timeline::queued, engine_.now());
  // The debt of a guarded copy stays with the source queue until the copy is enqueued.
  if (!is_guarded) {
    take_over(ticket, leg, how);
  }
}

void Ledger::take_over(Ticket ticket, Leg leg, Repeat how) {
  debt(ticket, leg).arrive(how);
  note(Event::forwarded, ticket, leg.account);
}

void Ledger::enqueue(Ticket ticket, Leg leg, bool is_guarded) {
  if (is_guarded) {
    take_over(ticket, leg, Repeat::dead_lettered);
  }
  if (Record& record = (*this)[ticket]; !record.was_enqueued) {
    record.was_enqueued = true;
    Arrivals& arrivals = arrivals_[kinds_[record.kind].publisher];
    arrivals = {arrivals.count + 1, engine_.now()};
  }
  note(Event::enqueued, ticket, leg.account);
}

void Ledger::dead_letter(Ticket ticket, Account account, Cause reason) {
  Record& record = (*this)[ticket];
  totals_.dead_lettered += record.was_dead_lettered ? 0 : 1;
  record.was_dead_lettered = true;
  ++totals_.queues[account].dead_lettered;
  totals_.queues[account].shed += reason == Cause::expired || reason == Cause::overflow ? 1 : 0;
  note(Event::dead_lettered, ticket, account, -1, reason);
}

void Ledger::requeue(Ticket ticket, Leg leg) {
  // A requeue before any effect is not the reason for a later duplicate.
  if (Debt& owed = debt(ticket, leg); owed.effects > 0) {
    owed.repeat = Repeat::redelivered;
  }
  note(Event::requeued, ticket, leg.account);
}

void Ledger::acknowledge(Ticket ticket, Leg leg) {
  note(Event::acked, ticket, leg.account);
  Debt& owed = debt(ticket, leg);
  if (!owed.may_be_covered || owed.is_processed) [[likely]] {
    return;
  }
  if (!owed.has_succeeded && !owed.was_sent_onward) {
    drop(ticket, leg, Cause::acked_by_another);
  } else if (!owed.is_handed_on && owed.cause == Cause::none) {
    // The handler has yet to publish the message onward. If that fails, it is too late to requeue the message.
    owed.cause = Cause::acked_by_another;
    (*this)[ticket].last_loss_at = engine_.now();
  }
}

void Ledger::restore(Ticket ticket, Leg leg) {
  debt(ticket, leg).repeat = Repeat::restored;
  timeline_.add(Timeline::queued, engine_.now());
  note(Event::restored, ticket, leg.account);
}

void Ledger::leave(Ticket ticket) {
  timeline_.add(Timeline::queued, engine_.now(), -1);
  release(ticket);
}

void Ledger::hand_on(Ticket ticket, Leg leg) {
  debt(ticket, leg).is_handed_on = true;
  note(Event::handed_on, ticket, leg.account);
}

void Ledger::leave_model(Ticket ticket, Leg leg) {
  if (Debt& owed = debt(ticket, leg); !owed.is_processed) {
    owed.is_unmodelled = true;
    note(Event::unmodelled, ticket, leg.account);
  }
}

bool Ledger::is_out_of_sight(Account account) const {
  const auto found = out_of_sight_.find(account);
  return found != out_of_sight_.end() && engine_.now() <= found->second;
}

void Ledger::drop(Ticket ticket, Leg leg, Cause cause, int consumer) {
  if (is_out_of_sight(leg.account)) {
    leave_model(ticket, leg);
    return;
  }
  Debt& owed = debt(ticket, leg);
  owed.cause = cause;
  owed.is_handed_on = owed.may_be_covered = false;
  (*this)[ticket].last_loss_at = engine_.now();
  note(Event::dropped, ticket, leg.account, consumer, cause);
}

void Ledger::add_effect(Ticket ticket, Debt& debt) {
  if (debt.effects < Debt::most_effects && debt.effects++ > 0) {
    ++totals_.repeats[debt.repeat];
    timeline_.add(Timeline::duplicates, engine_.now());
    if (trace_ != nullptr) {
      trace_->repeat(row_about((*this)[ticket]), debt.repeat);
    }
  }
}

bool Ledger::succeed(Ticket ticket, Leg leg, int consumer, bool goes_onward) {
  Debt& owed = debt(ticket, leg);
  add_effect(ticket, owed);
  note(goes_onward ? Event::processed_onward : Event::processed, ticket, leg.account, consumer);
  if (!goes_onward && !owed.is_processed) {
    owed.is_processed = true;
    timeline_.add(Timeline::processed, engine_.now());
  }
  if (owed.has_succeeded) {
    return false;
  }
  owed.has_succeeded = true;

  const Record& record = (*this)[ticket];
  // Only the first branch to be finished in a queue says whether the message kept its place.
  if (record.debts.only() == nullptr && std::any_of(record.debts.begin(), record.debts.end(), [&](const Debt& other) {
        return &other != &owed && other.account == leg.account && other.has_succeeded;
      })) {
    return true;
  }
  const Kind& kind = kinds_[record.kind];
  if (!orders_[leg.account].keeps(kind.publisher, record.number, kind.is_backlog)) {
    ++totals_.reordered;
    ++totals_.queues[leg.account].reordered;
  }
  return true;
}

void Ledger::take_on_trust(Ticket ticket, Leg leg) {
  Debt& owed = debt(ticket, leg);
  add_effect(ticket, owed);
  if (!owed.was_sent_onward && !owed.is_processed) {
    owed.is_processed = true;
    timeline_.add(Timeline::processed, engine_.now());
  }
}

void Ledger::skip(Ticket ticket, Leg leg, int consumer) {
  note(Event::deduplicated, ticket, leg.account, consumer);
  // A handler published the message onward. If that only led back to this queue, deduplication loses the message.
  if (Debt& owed = debt(ticket, leg); !owed.is_processed && owed.cause == Cause::none) {
    owed.cause = Cause::deduplicated;
    (*this)[ticket].last_loss_at = engine_.now();
  }
}

void Ledger::send_onward(Ticket ticket, Leg leg, int consumer) {
  debt(ticket, leg).was_sent_onward = true;
  hold(ticket);
  note(Event::republished, ticket, leg.account, consumer);
}

void Ledger::fail(Ticket ticket, Leg leg, int consumer, bool had_effect) {
  if (had_effect) {
    add_effect(ticket, debt(ticket, leg));
  }
  note(had_effect ? Event::failed_after_effect : Event::handler_failed, ticket, leg.account, consumer);
}

TraceRow Ledger::row_about(const Record& record) const {
  return {engine_.now(), record.number, static_cast<std::int32_t>(kinds_[record.kind].publisher)};
}

void Ledger::write_row(Event event, const Record& record, Account account, int consumer, Cause cause) {
  const Kind& kind = kinds_[record.kind];
  trace_->write({engine_.now(), record.number, static_cast<std::int32_t>(kind.publisher), kind.class_name,
                 account == unrouted ? -1 : static_cast<std::int32_t>(account), static_cast<std::int16_t>(consumer),
                 event, cause});
}

}  // namespace brokersim
