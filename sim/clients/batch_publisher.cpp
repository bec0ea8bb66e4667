#include "sim/clients/batch_publisher.hpp"

namespace brokersim {

bool BatchPublisher::may_send(bool is_resend) const {
  return !is_waiting_ && batch_.size() < spec_.confirm.window && (is_resend || !is_backing_off());
}

void BatchPublisher::on_sent(Ticket ticket) {
  batch_.push_back(ticket);
  expect_answer(ticket);
}

void BatchPublisher::on_pause() {
  if (is_waiting_ || batch_.empty() || (batch_.size() < spec_.confirm.window && !has_sent_all())) {
    return;
  }
  is_waiting_ = true;
  timeout_.set(timeout_after(now(), sequence_));
  if (is_transactional()) {
    socket_->send({.kind = Request::Kind::commit});
  } else if (outstanding_.empty()) {
    conclude(saw_nack_);
    pump();
  }
}

void BatchPublisher::on_answer(const Attempt& attempt, bool is_ack) {
  saw_nack_ |= !is_ack;
  if (is_ack && !accept(attempt)) {
    returned_.push_back(attempt.ticket);
  }
  if (is_waiting_ && outstanding_.empty()) {
    conclude(saw_nack_);
  }
}

void BatchPublisher::on_commit() {
  while (!outstanding_.empty()) {
    on_answer(outstanding_.take_first(), true);
  }
}

void BatchPublisher::on_timeout() {
  outstanding_.for_each([&](std::uint64_t /*sequence*/, const Attempt& attempt) { note_timeout(attempt.ticket); });
  // A channel that waits for a commit can do nothing else.
  if (is_transactional()) {
    hang_up(0);
  }
  conclude(true);
}

void BatchPublisher::conclude(bool has_failed) {
  const std::vector<Ticket>& failed = has_failed ? batch_ : returned_;
  const Time wait = failed.empty() ? 0 : backoff_for(failed.front());
  std::sort(returned_.begin(), returned_.end());
  for (const Ticket ticket : batch_) {
    if (has_failed || std::binary_search(returned_.begin(), returned_.end(), ticket)) {
      retry_or_give_up(ticket, wait);
    } else {
      finish(ticket);
    }
  }
  while (!outstanding_.empty()) {
    outstanding_.take_first();
  }
  batch_.clear();
  returned_.clear();
  is_waiting_ = saw_nack_ = false;
  timeout_.set(never);
}

void BatchPublisher::for_each_in_hand(const std::function<void(Ticket)>& visit) const {
  Publisher::for_each_in_hand(visit);
  // A message that has its ack will be sent again only if its batch is known to have failed.
  for (const Ticket ticket : saw_nack_ ? batch_ : returned_) {
    visit(ticket);
  }
}

}  // namespace brokersim
