#include "sim/ledger/ledger.hpp"

#include <algorithm>
#include <new>

namespace brokersim {

Ledger::Ledger(const Engine& engine, TraceNames names, TraceSink* trace)
    : engine_(engine),
      names_(std::move(names)),
      trace_(trace),
      latest_processed_(names_.queues.size()),
      arrivals_(names_.publishers.size()) {
  totals_.queues.resize(names_.queues.size());
  totals_.unprocessed.resize(names_.publishers.size());
}

std::uint32_t Ledger::add_kind(std::uint32_t publisher, const std::string& class_name) {
  auto known = std::find(names_.classes.begin(), names_.classes.end(), class_name);
  if (known == names_.classes.end()) {
    known = names_.classes.insert(known, class_name);
  }
  kinds_.push_back({publisher, static_cast<std::int32_t>(known - names_.classes.begin())});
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
    record.debts[owed.account].cause = cause;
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

void Ledger::owe(Ticket ticket, Account account, Cause cause, bool is_indirect) {
  if (Debt& owed = debt(ticket, account); !owed.was_reached) {
    owed.cause = cause;
    owed.is_indirect = is_indirect;
    (*this)[ticket].last_loss_at = engine_.now();
    note(Event::owed, ticket, account, -1, cause);
  }
}

void Ledger::excuse(Ticket ticket, Account account) {
  if (!debt(ticket, account).was_reached) {
    hand_on(ticket, account);
  }
}

void Ledger::route(Ticket ticket, Account account) {
  ++totals_.queues[account].copies;
  Debt& owed = debt(ticket, account);
  // A second publish does not revive a debt that this queue has handed on, but one that it never got is due again.
  owed.is_handed_on = owed.is_handed_on && owed.was_reached;
  owed.repeat = owed.was_reached ? Repeat::published_again : owed.repeat;
  owed.was_reached = true;
  hold(ticket);
  timeline_.add(Timeline::queued, engine_.now());
  note(Event::routed, ticket, account);
}

void Ledger::forward(Ticket ticket, Account account, bool is_guarded, Repeat how) {
  ++totals_.queues[account].copies;
  hold(ticket);
  timeline_.add(Timeline::queued, engine_.now());
  // The source of a guarded copy answers for it until it is in.
  if (!is_guarded) {
    take_over(ticket, account, how);
  }
}

void Ledger::take_over(Ticket ticket, Account account, Repeat how) {
  Debt& owed = debt(ticket, account);
  owed.is_handed_on = false;
  owed.came_from_handler = how == Repeat::republished;
  owed.repeat = owed.was_reached ? how : owed.repeat;
  owed.was_reached = true;
  note(Event::forwarded, ticket, account);
}

void Ledger::enqueue(Ticket ticket, Account account, bool is_guarded) {
  if (is_guarded) {
    take_over(ticket, account, Repeat::dead_lettered);
  }
  if (Record& record = (*this)[ticket]; !record.was_enqueued) {
    record.was_enqueued = true;
    Arrivals& arrivals = arrivals_[kinds_[record.kind].publisher];
    arrivals = {arrivals.count + 1, engine_.now()};
  }
  note(Event::enqueued, ticket, account);
}

void Ledger::dead_letter(Ticket ticket, Account account, Cause reason) {
  Record& record = (*this)[ticket];
  totals_.dead_lettered += record.was_dead_lettered ? 0 : 1;
  record.was_dead_lettered = true;
  ++totals_.queues[account].dead_lettered;
  note(Event::dead_lettered, ticket, account, -1, reason);
}

void Ledger::requeue(Ticket ticket, Account account) {
  // A copy that comes back before any effect is not why another copy is a duplicate.
  if (Debt& owed = debt(ticket, account); owed.effects > 0) {
    owed.repeat = Repeat::redelivered;
  }
  note(Event::requeued, ticket, account);
}

void Ledger::acknowledge(Ticket ticket, Account account) {
  note(Event::acked, ticket, account);
  const Debt& owed = debt(ticket, account);
  if (owed.cause == Cause::acked_by_another && !owed.has_succeeded && !owed.was_sent_onward) [[unlikely]] {
    drop(ticket, account, owed.cause);
  }
}

void Ledger::restore(Ticket ticket, Account account) {
  debt(ticket, account).repeat = Repeat::restored;
  timeline_.add(Timeline::queued, engine_.now());
  note(Event::restored, ticket, account);
}

void Ledger::leave(Ticket ticket) {
  timeline_.add(Timeline::queued, engine_.now(), -1);
  release(ticket);
}

void Ledger::hand_on(Ticket ticket, Account account) {
  debt(ticket, account).is_handed_on = true;
  note(Event::handed_on, ticket, account);
}

void Ledger::leave_model(Ticket ticket, Account account) {
  debt(ticket, account).is_unmodelled = true;
  note(Event::unmodelled, ticket, account);
}

void Ledger::drop(Ticket ticket, Account account, Cause cause, int consumer) {
  debt(ticket, account).cause = cause;
  (*this)[ticket].last_loss_at = engine_.now();
  note(Event::dropped, ticket, account, consumer, cause);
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

bool Ledger::succeed(Ticket ticket, Account account, int consumer, bool goes_onward) {
  Debt& owed = debt(ticket, account);
  add_effect(ticket, owed);
  note(goes_onward ? Event::processed_onward : Event::processed, ticket, account, consumer);
  if (!goes_onward && !owed.is_processed) {
    owed.is_processed = true;
    timeline_.add(Timeline::processed, engine_.now());
  }
  if (owed.has_succeeded) {
    return false;
  }
  owed.has_succeeded = true;

  const Record& record = (*this)[ticket];
  std::vector<std::uint64_t>& by_publisher = latest_processed_[account];
  if (by_publisher.empty()) [[unlikely]] {
    by_publisher = std::vector<std::uint64_t>(names_.publishers.size());
  }
  if (std::uint64_t& latest = by_publisher[kinds_[record.kind].publisher]; record.number < latest) {
    ++totals_.reordered;
    ++totals_.queues[account].reordered;
  } else {
    latest = record.number;
  }
  return true;
}

void Ledger::skip(Ticket ticket, Account account, int consumer) {
  note(Event::deduplicated, ticket, account, consumer);
  // It was finished by publishing it onward. If it has come back since, skipping it ends its way.
  if (const Debt& owed = debt(ticket, account); !owed.is_processed && !owed.is_handed_on && owed.cause == Cause::none) {
    drop(ticket, account, Cause::deduplicated, consumer);
  }
}

void Ledger::send_onward(Ticket ticket, Account account, int consumer) {
  debt(ticket, account).was_sent_onward = true;
  hold(ticket);
  note(Event::republished, ticket, account, consumer);
}

void Ledger::fail(Ticket ticket, Account account, int consumer, bool had_effect) {
  if (had_effect) {
    add_effect(ticket, debt(ticket, account));
  }
  note(had_effect ? Event::failed_after_effect : Event::handler_failed, ticket, account, consumer);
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
