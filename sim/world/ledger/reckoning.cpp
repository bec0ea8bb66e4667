#include "sim/world/ledger/reckoning.hpp"

namespace brokersim {
namespace {

using Finding = Reckoning::Finding;

/// Among equal fates, the most telling debt ranks worse: first a queue that was reached, then the worst pending state.
bool is_worse(const Finding& left, const Finding& right) {
  const auto rank = [](const Finding& of) {
    return std::tuple(of.fate, of.debt != nullptr, of.debt != nullptr && of.debt->was_reached,
                      PendingState{of.whereabouts.state});
  };
  return rank(left) > rank(right);
}

/// Of several copies that are left, the copy with the worst pending state says how the debt stands.
bool is_as_good(const Finding& left, const Finding& right) {
  const auto rank = [](const Finding& of) {
    return std::tuple(of.fate, of.debt == nullptr, -static_cast<int>(of.whereabouts.state));
  };
  return rank(left) <= rank(right);
}

}  // namespace

Finding Reckoning::reckon(const Record& record) {
  record_ = &record;
  cases_.assign(record.debts.size(), {});
  std::optional<Finding> worst;
  for (const Debt& first : record.debts) {
    const Debt* debt = first.branch == 0 && !first.is_moved_in ? examine_first(first) : nullptr;
    if (debt == nullptr) {
      continue;
    }
    Case& found = case_of(*debt);
    if (found.finding.fate > Fate::pending && record.resend.state != PendingState::absent) {
      found = {Case::Stage::closed, false, {Fate::pending, debt, record.resend}};
    }
    note_that_it_matters(*debt);
    if (found.finding.debt != nullptr && (!worst || is_worse(found.finding, *worst))) {
      worst = found.finding;
    }
  }
  if (!worst) {
    throw std::logic_error("the ledger does not balance: a message was handed on to no queue");
  }
  return *worst;
}

const Debt* Reckoning::examine_first(const Debt& debt) {
  if (debt.was_reached) {
    examine(debt);
    return &debt;
  }
  // An alternate exchange caught the message instead.
  if (debt.is_handed_on) {
    return nullptr;
  }
  Whereabouts elsewhere;
  const Debt* best = nullptr;
  for (const Debt& other : record_->debts) {
    elsewhere.worsen(debt.is_indirect || other.whereabouts.state == PendingState::moving ? other.whereabouts
                                                                                         : Whereabouts{});
    if (debt.is_promised && other.account == debt.account && other.was_reached) {
      const Finding finding = examine(other);
      best = best == nullptr || is_as_good(finding, case_of(*best).finding) ? &other : best;
    }
  }
  // Any path to the queue satisfies `must_reach`, and the debt is pending for as long as a copy may yet get there.
  if (best != nullptr) {
    return best;
  }
  const bool is_open = debt.is_promised && debt.cause == Cause::never_routed && elsewhere.state != PendingState::absent;
  case_of(debt) = {Case::Stage::closed, false,
                   is_open ? Finding{Fate::pending, &debt, elsewhere}
                           : Finding{debt.is_unmodelled ? Fate::unmodelled : Fate::lost, &debt}};
  return &debt;
}

Finding Reckoning::examine(const Debt& debt) {
  Case& found = case_of(debt);
  if (found.stage != Case::Stage::untouched) {
    return found.finding;
  }
  found.stage = Case::Stage::open;
  Finding best;
  const bool has_copy = debt.whereabouts.state != PendingState::absent;
  if (debt.is_unmodelled || debt.is_processed) {
    best = {debt.is_unmodelled ? Fate::unmodelled : Fate::processed, &debt};
  } else if (has_copy && debt.is_looping) {
    best = {Fate::pending, &debt, debt.whereabouts};
  } else {
    // Of several losses, the one that came last took the last copy.
    const Finding own = has_copy                    ? Finding{Fate::pending, &debt, debt.whereabouts}
                        : debt.cause != Cause::none ? Finding{Fate::lost, &debt}
                                                    : Finding{};
    best = own;
    for (const HopId id : record_->debts.hops()) {
      if (const Hop& hop = paths_[id]; hop.source == debt.leg()) {
        if (const Finding finding = examine(hop); is_as_good(finding, best)) {
          best = finding;
          found.hop = &hop;
        }
      }
    }
    if (!debt.is_handed_on && own.debt != nullptr && is_as_good(own, best)) {
      best = own;
      found.hop = nullptr;
    }
  }
  found.stage = Case::Stage::closed;
  return found.finding = best;
}

Finding Reckoning::examine(const Hop& hop) {
  const auto leads_back = [&](Leg target) {
    const Debt* debt = record_->debts.find(target);
    return debt != nullptr && case_of(*debt).stage == Case::Stage::open;
  };
  // A round of a retry loop decides nothing, whichever other queues get a copy on the way.
  if (!hop.follows_success && std::any_of(hop.targets.begin(), hop.targets.end(), leads_back)) {
    return {};
  }
  std::optional<Finding> worst;
  for (const Leg target : hop.targets) {
    const Debt* debt = record_->debts.find(target);
    const Finding finding = debt != nullptr ? examine(*debt) : Finding{};
    if ((finding.debt != nullptr || !hop.follows_success) && (!worst || is_worse(finding, *worst))) {
      worst = finding;
    }
  }
  return worst.value_or(Finding{});
}

void Reckoning::note_that_it_matters(const Debt& debt) {
  Case& found = case_of(debt);
  if (std::exchange(found.matters, true) || found.hop == nullptr) {
    return;
  }
  for (const Leg target : found.hop->targets) {
    if (const Debt* next = record_->debts.find(target)) {
      note_that_it_matters(*next);
    }
  }
}

std::optional<Finding> Reckoning::own_finding(const Debt& debt) const {
  if (const Case& found = cases_[static_cast<std::size_t>(&debt - record_->debts.begin())]; found.matters) {
    return found.finding.debt == &debt ? std::optional(found.finding) : std::nullopt;
  }
  if (debt.is_processed) {
    return Finding{Fate::processed, &debt};
  }
  return debt.whereabouts.state != PendingState::absent ? std::optional(Finding{Fate::pending, &debt, debt.whereabouts})
                                                        : std::nullopt;
}

}  // namespace brokersim
