// The half of the ledger that settles fates.

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "sim/ledger/ledger.hpp"

namespace brokersim {
namespace {

void worsen(Whereabouts& known, Whereabouts found) {
  if (found.motion > known.motion || (found.motion == known.motion && found.site > known.site)) {
    known = found;
  }
}

/// A queue that was never reached has no story of its own; the cause is then what stopped the message on its way.
Cause cause_of(const Record& record, const Debt& debt) {
  const bool is_explained = debt.was_reached || debt.cause == Cause::route_removed;
  const bool stopped_on_its_way = !record.was_enqueued || debt.account == unrouted;
  return !is_explained && stopped_on_its_way && record.unrouted_cause != Cause::none ? record.unrouted_cause
                                                                                     : debt.cause;
}

bool can_strike_bystanders(Cause cause) {
  return cause == Cause::bystander || cause == Cause::delivery_limit || cause == Cause::rejected ||
         (cause >= Cause::auto_ack && cause <= Cause::acked_by_another) || cause == Cause::failure_acked;
}

}  // namespace

void Ledger::count_copy(Ticket ticket, Account account, Whereabouts whereabouts, bool is_unprocessed) {
  Debt& owed = debt(ticket, account);
  owed.is_handed_on = false;
  if (is_unprocessed) {
    add_effect(ticket, owed);
  }
  worsen(owed.whereabouts, whereabouts);
  note(Event::pending, ticket, account);
}

void Ledger::count_resend(Ticket ticket, Whereabouts whereabouts) {
  worsen((*this)[ticket].resend, whereabouts);
  note(Event::pending, ticket);
}

void Ledger::count_loop(Ticket ticket) {
  const Record& record = (*this)[ticket];
  Totals::Example& oldest = totals_.oldest_looping;
  if (std::tie(record.produced_at, record.number) < std::tie(oldest.produced_at, oldest.number)) {
    const auto* looping =
        std::find_if(record.debts.begin(), record.debts.end(), [](const Debt& owed) { return owed.is_looping; });
    oldest = {record.kind, record.number, looping != record.debts.end() ? looping->account : unrouted, Site::queue,
              record.produced_at};
  }
}

void Ledger::close() {
  for (Ticket ticket = 0; ticket < chunks_.size() * chunk_size; ++ticket) {
    if (std::exchange((*this)[ticket].holds, 0) > 0) {
      retire(ticket);
    }
  }
  timeline_.add(Timeline::queued, engine_.now(), 0);
}

Ledger::Verdict Ledger::judge(const Record& record, const Debt& debt, Whereabouts elsewhere, Whereabouts upstream) {
  if (debt.is_processed) {
    return {Fate::processed, &debt, {}};
  }
  for (const Whereabouts& whereabouts :
       {debt.whereabouts, debt.is_indirect && !debt.was_reached ? elsewhere : Whereabouts{},
        debt.came_from_handler ? upstream : Whereabouts{}, record.resend}) {
    if (whereabouts.motion != Motion::absent) {
      return {Fate::pending, &debt, whereabouts};
    }
  }
  if (debt.is_unmodelled) {
    return {Fate::unmodelled, &debt, {}};
  }
  return {record.was_given_up && !record.is_confirmed ? Fate::failed : Fate::lost, &debt, {}};
}

void Ledger::retire(Ticket ticket) {
  const Record& record = (*this)[ticket];
  const Debt* only = record.debts.only();
  const bool is_plain = only != nullptr && only->is_processed && only->effects == 1 && !record.has_trigger;
  if (is_plain && (trace_ == nullptr || !trace_->wants_verdict(row_about(record)))) [[likely]] {
    ++totals_.queues[only->account].fates[Fate::processed];
    ++totals_.fates[Fate::processed];
  } else {
    settle_fate(ticket);
  }
  free_.push_back(ticket);
}

void Ledger::settle_fate(Ticket ticket) {
  Record& record = (*this)[ticket];
  if (record.debts.empty()) {
    record.debts[unrouted];
  }
  Whereabouts elsewhere;
  // A handler that still has the message will publish it onward again.
  Whereabouts upstream;
  for (const Debt& debt : record.debts) {
    worsen(elsewhere, debt.whereabouts);
    worsen(upstream, debt.was_sent_onward ? debt.whereabouts : Whereabouts{});
  }

  // Among equal fates, the debt that tells most: a queue that it did reach, and the worst motion.
  const auto rank = [](const Verdict& of) { return std::tuple(of.fate, of.debt->was_reached, of.whereabouts.motion); };
  Verdict worst;
  for (const Debt& debt : record.debts) {
    Totals::Queue& queue = totals_.queues[debt.account];
    const std::uint64_t duplicates = debt.effects > 1 ? debt.effects - 1U : 0U;
    queue.duplicates += duplicates;
    totals_.duplicates += duplicates;
    if (debt.is_handed_on && !debt.is_processed) {
      ++queue.handed_on;
      continue;
    }
    const Verdict verdict = judge(record, debt, elsewhere, upstream);
    ++queue.fates[verdict.fate];
    if (worst.debt == nullptr || rank(verdict) > rank(worst)) {
      worst = verdict;
    }
  }
  if (worst.debt == nullptr) {
    throw std::logic_error("the ledger does not balance: a message was handed on to no queue");
  }

  ++totals_.fates[worst.fate];
  if (worst.fate != Fate::processed) {
    ++totals_.unprocessed[kinds_[record.kind].publisher][worst.fate];
    if (worst.fate == Fate::pending) {
      count_pending(record, worst);
    } else if (worst.fate >= Fate::failed) {
      count_casualty(ticket, worst);
    }
  }
  if (trace_ != nullptr && trace_->wants_verdict(row_about(record))) [[unlikely]] {
    std::vector<Settlement> debts;
    for (const Debt& debt : record.debts) {
      debts.push_back(settlement_of(ticket, record, judge(record, debt, elsewhere, upstream)));
    }
    trace_->settle(row_about(record), record, settlement_of(ticket, record, worst), debts);
  }
  if (record.has_trigger) [[unlikely]] {
    triggers_.erase(ticket);
  }
}

Settlement Ledger::settlement_of(Ticket ticket, const Record& record, const Verdict& verdict) const {
  const Cause cause = verdict.fate >= Fate::failed ? cause_of(record, *verdict.debt) : Cause::none;
  return {*verdict.debt, verdict.fate, verdict.whereabouts, cause,
          record.has_trigger && can_strike_bystanders(cause) ? *triggers_.at(ticket) : ""};
}

void Ledger::count_pending(const Record& record, const Verdict& verdict) {
  const Site site = verdict.whereabouts.site;
  const Motion motion = verdict.whereabouts.motion;
  ++totals_.pending[{site, site <= Site::network ? kinds_[record.kind].publisher : verdict.debt->account}][motion];
  Totals::Example& oldest = totals_.oldest_unfinished;
  if (motion != Motion::parked &&
      std::tie(record.produced_at, record.number) < std::tie(oldest.produced_at, oldest.number)) {
    oldest = {record.kind, record.number, verdict.debt->account, site, record.produced_at};
  }
}

void Ledger::count_casualty(Ticket ticket, const Verdict& verdict) {
  const Record& record = (*this)[ticket];
  const Cause cause = cause_of(record, *verdict.debt);
  if (cause == Cause::none) {
    throw std::logic_error("the ledger does not balance: a message is gone without a cause");
  }
  const bool is_lost = verdict.fate == Fate::lost;
  totals_.confirmed_lost += is_lost && record.is_confirmed ? 1 : 0;
  timeline_.add(is_lost ? Timeline::lost : Timeline::failed, record.last_loss_at);

  Totals::Casualties& casualties = totals_.casualties[{verdict.fate, cause}];
  ++casualties.count;
  if (std::tie(record.last_loss_at, record.number) < std::tie(casualties.time, casualties.number)) {
    casualties = {casualties.count, record.kind, record.number, verdict.debt->account, record.last_loss_at};
    if (record.has_trigger && can_strike_bystanders(cause)) {
      casualties.trigger = *triggers_.at(ticket);
    }
  }
  if (trace_ != nullptr) {
    write_row(is_lost ? Event::lost : Event::failed, record, verdict.debt->account, -1, cause);
  }
}

}  // namespace brokersim
