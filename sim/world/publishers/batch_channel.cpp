#include "sim/world/publishers/batch_channel.hpp"

namespace brokersim {

bool BatchChannel::may_send(bool is_resend) const {
  return !is_waiting_ && batch_.size() < spec_.confirm.window && (is_resend || !is_backing_off());
}

void BatchChannel::on_sent(Ticket ticket) {
  batch_.push_back(ticket);
  expect_answer(ticket);
}

void BatchChannel::on_idle() {
  if (is_waiting_ || batch_.empty() || (batch_.size() < spec_.confirm.window && !has_sent_all())) {
    return;
  }
  is_waiting_ = true;
  if (is_transactional() && spec_.confirm.commit_after > 0) {
    commit_timer_.set(now() + spec_.confirm.commit_after);
  } else if (is_transactional()) {
    commit();
  } else {
    timeout_.set(timeout_after(now(), sequence_));
    if (outstanding_.empty()) {
      conclude_answered();
      pump();
    }
  }
}

void BatchChannel::commit() {
  timeout_.set(timeout_after(now(), sequence_));
  send({.kind = Request::Kind::commit});
}

void BatchChannel::on_lost(bool /*is_reset*/) {
  const bool awaits_commit = is_waiting_ && !commit_timer_.is_set();
  const bool is_skipped = is_transactional() && spec_.confirm.skips_commit_when_closed && !awaits_commit;
  conclude(is_skipped ? Reaction::ignore : spec_.on_disconnect);
}

void BatchChannel::on_answer(const Attempt& attempt, bool is_ack) {
  saw_nack_ |= !is_ack;
  if (is_ack && !accept(attempt)) {
    returned_.push_back(attempt.ticket);
  }
  if (is_waiting_ && outstanding_.empty()) {
    conclude_answered();
  }
}

void BatchChannel::on_commit() {
  while (!outstanding_.empty()) {
    on_answer(outstanding_.take_first(), true);
  }
}

void BatchChannel::on_timeout() {
  outstanding_.for_each([&](std::uint64_t /*sequence*/, const Attempt& attempt) { note_timeout(attempt.ticket); });
  conclude(spec_.on_timeout);
  // A channel that waits for a commit can do nothing else.
  if (is_transactional()) {
    replace();
  }
}

void BatchChannel::conclude_answered() {
  conclude(saw_nack_ && spec_.on_nack != Reaction::ignore ? std::optional(spec_.on_nack) : std::nullopt);
}

void BatchChannel::conclude(std::optional<Reaction> failure) {
  const std::vector<Ticket>& failed = failure ? batch_ : returned_;
  const Time wait = failed.empty() ? 0 : backoff_for(failed.front());
  std::sort(returned_.begin(), returned_.end());
  for (const Ticket ticket : batch_) {
    if (failure || std::binary_search(returned_.begin(), returned_.end(), ticket)) {
      react(failure.value_or(spec_.on_return), ticket, wait);
    } else if (ledger_[ticket].is_confirmed) {
      finish(ticket);
    } else {
      react(Reaction::ignore, ticket, 0);
    }
  }
  clear();
}

void BatchChannel::surrender(std::vector<Ticket>& tickets) {
  tickets.insert(tickets.end(), batch_.begin(), batch_.end());
  clear();
  PublishingChannel::surrender(tickets);
}

void BatchChannel::clear() {
  while (!outstanding_.empty()) {
    outstanding_.take_first();
  }
  batch_.clear();
  returned_.clear();
  is_waiting_ = saw_nack_ = false;
  commit_timer_.set(never);
  timeout_.set(never);
}

void BatchChannel::for_each_in_hand(const std::function<void(Ticket)>& visit) const {
  PublishingChannel::for_each_in_hand(visit);
  // A message that has its ack will be sent again only if its batch is known to have failed.
  for (const Ticket ticket : saw_nack_ ? batch_ : returned_) {
    visit(ticket);
  }
}

}  // namespace brokersim
