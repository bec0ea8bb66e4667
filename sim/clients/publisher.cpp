#include "sim/clients/publisher.hpp"

#include <cmath>

#include "sim/clients/batch_publisher.hpp"
#include "sim/clients/stream_publisher.hpp"
#include "sim/scenario/install.hpp"

namespace brokersim {

using Method = core::Frame::Method;

std::unique_ptr<Publisher> Publisher::create(BrokerNode& node, const PublisherSpec& spec, std::uint32_t index) {
  if (spec.confirm.strategy == Strategy::batch || spec.confirm.strategy == Strategy::transaction) {
    return std::make_unique<BatchPublisher>(node, spec, index);
  }
  return std::make_unique<StreamPublisher>(node, spec, index);
}

Publisher::Publisher(BrokerNode& node, const PublisherSpec& spec, std::uint32_t index)
    : Client(node, spec),
      spec_(spec),
      timeout_(engine_, Callback::to<&Publisher::ring_timeout>(this)),
      workload_(node, spec, index, dice_, start_time()),
      due_timer_(engine_, Callback::to<&Publisher::on_due>(this)),
      backoff_timer_(engine_, Callback::to<&Publisher::on_backoff_over>(this)) {
  if (workload_.is_paced() && !is_exhausted()) {
    due_timer_.set(workload_.next_due());
  }
}

void Publisher::on_connected() {
  node_.broker().administer(now(), [&] {
    for (const MessageClass& message : spec_.classes) {
      restore_exchange(node_.scenario().topology, vhost_, message.exchange);
    }
  });
  if (spec_.confirm.strategy == Strategy::transaction) {
    socket_->set_up(core::method::TxSelect{});
  } else if (spec_.confirm.strategy != Strategy::none) {
    socket_->set_up(core::method::ConfirmSelect{});
  }
  sequence_ = 0;
  pump();
}

Ticket Publisher::produce() {
  ++in_hand_;
  return workload_.produce();
}

void Publisher::on_due() {
  waiting_.push(produce());
  if (!is_exhausted()) {
    due_timer_.set(workload_.next_due());
  }
  pump();
}

void Publisher::pump() {
  if (socket_ == nullptr) {
    return;
  }
  while (socket_->has_room() && may_send(!resend_.empty())) {
    if (!resend_.empty()) {
      transmit(resend_.pop());
    } else if (!waiting_.empty()) {
      transmit(waiting_.pop());
    } else if (!workload_.is_paced() && !is_exhausted()) {
      transmit(produce());
    } else {
      break;
    }
  }
  on_pause();
}

void Publisher::transmit(Ticket ticket) {
  if (const Record& record = ledger_[ticket]; record.attempts == 0) {
    statistics_.wait.add(now() - record.produced_at);
  }
  ++statistics_.attempts;
  statistics_.first_sent_at = std::min(statistics_.first_sent_at, now());
  statistics_.last_sent_at = now();
  ++sequence_;
  ledger_.send(ticket);
  socket_->send(workload_.request_for(ticket));
  on_sent(ticket);
}

void Publisher::on_reply(const Reply& reply) {
  if (reply.method == Method::basic_return) {
    on_return(reply);
  } else if (reply.method == Method::tx_commit_ok) {
    on_commit();
  } else {
    on_confirm(reply);
  }
  pump();
}

void Publisher::on_return(const Reply& reply) {
  const Ticket ticket = reply.message.ticket;
  socket_->mark_read(reply);
  ++statistics_.returned;
  ledger_.note(Event::returned, ticket);
  if (Attempt* attempt = outstanding_.find(reply.tag)) {
    attempt->was_returned = true;
  } else if (spec_.confirm.strategy == Strategy::none) {
    // It had forgotten the message, and now has it back.
    ledger_.hold(ticket);
    ++in_hand_;
    retry_or_give_up(ticket, backoff_for(ticket));
  }
  ledger_.release(ticket);
}

// An answer that comes after its timeout finds nothing outstanding, and changes nothing.
void Publisher::on_confirm(const Reply& reply) {
  const auto answer = [&](const Attempt& attempt) {
    if (reply.method == Method::nack) {
      ++statistics_.nacked;
      ledger_.note(Event::nacked, attempt.ticket);
    }
    on_answer(attempt, reply.method == Method::ack);
  };
  if (!reply.multiple) {
    if (const auto attempt = outstanding_.take(reply.tag)) {
      answer(*attempt);
    }
  }
  while (reply.multiple && !outstanding_.empty() && outstanding_.first_key() <= reply.tag) {
    answer(outstanding_.take_first());
  }
}

bool Publisher::accept(const Attempt& attempt) {
  if (attempt.was_returned) {
    return false;
  }
  statistics_.confirmed += ledger_[attempt.ticket].is_confirmed ? 0 : 1;
  statistics_.last_confirmed_at = now();
  statistics_.confirm_latency.add(now() - attempt.sent_at);
  ledger_.confirm(attempt.ticket);
  return true;
}

void Publisher::finish(Ticket ticket) {
  --in_hand_;
  ledger_.release(ticket);
}

Time Publisher::backoff_for(Ticket ticket) {
  if (!spec_.retry) {
    return 0;
  }
  const Record& record = ledger_[ticket];
  const Dice dice = dice_.with("backoff").with(record.number).with(record.attempts);
  const auto initial = static_cast<double>(spec_.retry->initial_interval.draw(dice));
  const auto longest = static_cast<double>(spec_.retry->max_interval.draw(dice.with("max")));
  return initial == 0
             ? 0
             : std::llrint(std::min(initial * std::pow(spec_.retry->multiplier, record.attempts - 1), longest));
}

void Publisher::retry_or_give_up(Ticket ticket, Time wait) {
  if (spec_.retry && ledger_[ticket].attempts < spec_.retry->max_attempts) {
    backing_off_.emplace_hint(backing_off_.end(), now() + wait, ticket);
    backoff_timer_.set(backing_off_.begin()->first);
  } else {
    ++statistics_.gave_up;
    ledger_.give_up(ticket);
    finish(ticket);
  }
}

void Publisher::on_backoff_over() {
  while (!backing_off_.empty() && backing_off_.begin()->first <= now()) {
    resend_.push(backing_off_.extract(backing_off_.begin()).mapped());
  }
  backoff_timer_.set(backing_off_.empty() ? never : backing_off_.begin()->first);
  pump();
}

Time Publisher::timeout_after(Time start, std::uint64_t sequence) const {
  const auto& timeout = spec_.confirm.timeout;
  return timeout ? start + timeout->draw_with([&] { return dice_.with("timeout").with(sequence); }) : never;
}

void Publisher::ring_timeout() {
  on_timeout();
  pump();
}

void Publisher::note_timeout(Ticket ticket) {
  ++statistics_.timed_out;
  ledger_.note(Event::timed_out, ticket);
}

void Publisher::add_exposure(Exposure& exposure) const {
  std::size_t unrouted_count = 0;
  if (socket_ != nullptr) {
    socket_->for_each_publish([&](Ticket /*ticket*/) { ++unrouted_count; });
  }
  exposure.publishes += std::max(unrouted_count, outstanding_.size());
}

void Publisher::for_each_in_hand(const std::function<void(Ticket)>& visit) const {
  waiting_.for_each(visit);
  resend_.for_each(visit);
  for (const auto& [due, ticket] : backing_off_) {
    visit(ticket);
  }
  outstanding_.for_each([&](std::uint64_t /*sequence*/, const Attempt& attempt) { visit(attempt.ticket); });
  if (socket_ != nullptr && spec_.confirm.strategy == Strategy::none) {
    socket_->for_each_reply([&](const Reply& reply) {
      if (reply.has_message()) {
        visit(reply.message.ticket);
      }
    });
  }
}

}  // namespace brokersim
