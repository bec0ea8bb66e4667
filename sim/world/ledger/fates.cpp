// The part of the ledger that decides fates.

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "sim/world/ledger/ledger.hpp"

namespace brokersim {
namespace {

/// If the debt's queue was never reached, the cause is what stopped the message on its way.
Cause cause_of(const Record& record, const Debt& debt) {
  const bool is_explained =
      debt.was_reached || debt.cause == Cause::route_removed || debt.cause == Cause::queue_deleted;
  const bool stopped_on_its_way = !record.was_enqueued || debt.account == unrouted;
  return !is_explained && stopped_on_its_way && record.unrouted_cause != Cause::none ? record.unrouted_cause
                                                                                     : debt.cause;
}

}  // namespace

void Ledger::count_copy(Ticket ticket, Leg leg, Whereabouts whereabouts, bool is_unprocessed) {
  Debt& owed = debt(ticket, leg);
  if (is_unprocessed) {
    add_effect(ticket, owed);
  }
  owed.whereabouts.worsen(whereabouts);
  note(Event::pending, ticket, leg.account);
}

void Ledger::count_resend(Ticket ticket, Whereabouts whereabouts) {
  (*this)[ticket].resend.worsen(whereabouts);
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
  assert(free_.size() == chunks_.size() * chunk_size);
  assert(std::accumulate(totals_.fates.begin(), totals_.fates.end(), std::uint64_t{0}) == totals_.produced);
  timeline_.add(Timeline::queued, engine_.now(), 0);
}

void Ledger::retire(Ticket ticket) {
  const Record& record = (*this)[ticket];
  const Debt* only = record.debts.only();
  const bool is_plain =
      only != nullptr && only->is_processed && only->effects == 1 && !only->is_unmodelled && !record.has_trigger;
  if (is_plain && (trace_ == nullptr || !trace_->wants_verdict(row_about(record)))) [[likely]] {
    ++totals_.queues[only->account].fates[Fate::processed];
    ++totals_.fates[Fate::processed];
  } else if (decides_fates_ && kinds_[record.kind].is_counted) {
    decide_fate(ticket);
  }
  free_.push_back(ticket);
}

void Ledger::decide_fate(Ticket ticket) {
  Record& record = (*this)[ticket];
  if (record.debts.empty()) {
    record.debts[Leg{}];
  }
  const auto as_publisher_knew = [&](Finding finding) {
    finding.fate =
        finding.fate == Fate::lost && record.was_given_up && !record.is_confirmed ? Fate::failed : finding.fate;
    return finding;
  };
  const Finding worst = as_publisher_knew(reckoning_.reckon(record));
  const bool is_told = trace_ != nullptr && trace_->wants_verdict(row_about(record));
  std::vector<DebtFate> debt_fates;
  for (const Debt& debt : record.debts) {
    Totals::Queue& queue = totals_.queues[debt.account];
    const std::uint64_t duplicates = debt.effects > 1 ? debt.effects - 1U : 0U;
    queue.duplicates += duplicates;
    totals_.duplicates += duplicates;
    const std::optional<Finding> own = reckoning_.own_finding(debt);
    if (own) {
      ++queue.fates[as_publisher_knew(*own).fate];
      if (worst.fate > Fate::pending && &debt != worst.debt) {
        if (own->fate >= Fate::failed) {
          count_victim(record, as_publisher_knew(*own));
        }
        count_overshadowed(record, as_publisher_knew(*own), worst);
      }
    } else {
      queue.handed_on += debt.is_handed_on ? 1 : 0;
    }
    if (is_told && (own || debt.was_reached || debt.is_handed_on)) [[unlikely]] {
      debt_fates.push_back(fate_of(ticket, record, as_publisher_knew(own.value_or(Finding{{}, &debt}))));
      debt_fates.back().is_handed_on = !own;
    }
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
  if (is_told) [[unlikely]] {
    trace_->close_message(row_about(record), record, fate_of(ticket, record, worst), debt_fates);
  }
  if (record.has_trigger) [[unlikely]] {
    triggers_.erase(ticket);
  }
}

DebtFate Ledger::fate_of(Ticket ticket, const Record& record, const Finding& finding) const {
  const Cause cause = finding.fate >= Fate::failed ? cause_of(record, *finding.debt) : Cause::none;
  return {*finding.debt, finding.fate, finding.whereabouts, cause,
          record.has_trigger && text_of(cause).can_strike_bystanders ? *triggers_.at(ticket) : ""};
}

Totals::Victims& Ledger::count_victim(const Record& record, const Finding& finding) {
  const Debt& debt = *finding.debt;
  Totals::Victims& victims = totals_.victims[{finding.fate, cause_of(record, debt)}][{debt.account, record.kind}];
  ++victims.count;
  victims.most_attempts = std::max(victims.most_attempts, record.attempts);
  victims.is_owed_indirectly |= debt.is_indirect;
  if (victims.earliest.count == 0) {
    victims.earliest.time = std::min(victims.earliest.time, record.last_loss_at);
  }
  if (debt.branch == 0 && !debt.is_moved_in) {
    victims.senders.insert(unrouted);
    victims.went_elsewhere |= record.was_enqueued && !debt.was_reached;
  }
  for (const HopId id : record.debts.hops()) {
    const Hop& hop = paths_[id];
    victims.passed.insert(hop.source.account);
    if (std::find(hop.targets.begin(), hop.targets.end(), debt.leg()) != hop.targets.end()) {
      victims.senders.insert(hop.source.account);
      victims.went_elsewhere |= hop.targets.size() > 1;
    }
  }
  return victims;
}

void Ledger::count_overshadowed(const Record& record, const Finding& finding, const Finding& worst) {
  const auto harm_of = [&](const Finding& of) {
    return std::pair(of.fate, of.fate >= Fate::failed ? cause_of(record, *of.debt) : Cause::none);
  };
  const bool is_harm = finding.fate > Fate::pending || finding.whereabouts.state == PendingState::stuck;
  if (const auto harm = harm_of(finding); is_harm && harm != harm_of(worst)) {
    ++totals_.overshadowed[{harm.first, harm.second, finding.debt->account}];
  }
}

void Ledger::count_pending(const Record& record, const Finding& finding) {
  const Site site = finding.whereabouts.site;
  const PendingState state = finding.whereabouts.state;
  ++totals_.pending[{site, site <= Site::network ? kinds_[record.kind].publisher : finding.debt->account}][state];
  Totals::Example& oldest = totals_.oldest_unfinished;
  if (state != PendingState::parked &&
      std::tie(record.produced_at, record.number) < std::tie(oldest.produced_at, oldest.number)) {
    oldest = {record.kind, record.number, finding.debt->account, site, record.produced_at};
  }
}

void Ledger::count_casualty(Ticket ticket, const Finding& finding) {
  const Record& record = (*this)[ticket];
  const Cause cause = cause_of(record, *finding.debt);
  if (cause == Cause::none) {
    throw std::logic_error("the ledger does not balance: a message is gone without a cause");
  }
  const bool is_lost = finding.fate == Fate::lost;
  totals_.confirmed_lost += is_lost && record.is_confirmed ? 1 : 0;
  timeline_.add(is_lost ? Timeline::lost : Timeline::failed, record.last_loss_at);

  for (Totals::Casualties* casualties :
       {&totals_.casualties[{finding.fate, cause}], &count_victim(record, finding).earliest}) {
    if (casualties->count++ == 0 || casualties->comes_after(record)) {
      *casualties = {casualties->count, record.kind, record.number, finding.debt->account, record.last_loss_at};
      if (record.has_trigger && text_of(cause).can_strike_bystanders) {
        casualties->trigger = *triggers_.at(ticket);
      }
    }
  }
  if (trace_ != nullptr) {
    write_row(is_lost ? Event::lost : Event::failed, record, finding.debt->account, -1, cause);
  }
}

}  // namespace brokersim
