#pragma once

#include "sim/clients/publisher.hpp"

namespace brokersim {

/// The strategies that treat each message alone: `none`, `single`, and `async` with its window.
/// A message that waits for another attempt keeps its place in the window.
class StreamPublisher final : public Publisher {
 public:
  StreamPublisher(BrokerNode& node, const PublisherSpec& spec, std::uint32_t index)
      : Publisher(node, spec, index), window_(spec.confirm.strategy == Strategy::single ? 1 : spec.confirm.window) {}

 private:
  [[nodiscard]] bool confirms() const { return spec_.confirm.strategy != Strategy::none; }

  [[nodiscard]] bool may_send(bool is_resend) const override {
    return is_resend || !confirms() || outstanding_.size() + retrying() < window_;
  }

  void on_sent(Ticket ticket) override {
    if (confirms()) {
      expect_answer(ticket);
    } else {
      finish(ticket);
    }
  }

  void on_pause() override { timeout_.set(oldest_timeout()); }

  void on_answer(const Attempt& attempt, bool is_ack) override {
    if (is_ack && accept(attempt)) {
      finish(attempt.ticket);
    } else {
      fail(attempt.ticket);
    }
  }

  void on_timeout() override {
    while (oldest_timeout() <= now()) {
      const Ticket ticket = outstanding_.take_first().ticket;
      note_timeout(ticket);
      fail(ticket);
    }
  }

  void on_disconnected(bool /*is_reset*/) override {
    timeout_.set(never);
    while (!outstanding_.empty()) {
      fail(outstanding_.take_first().ticket);
    }
  }

  void fail(Ticket ticket) { retry_or_give_up(ticket, backoff_for(ticket)); }

  [[nodiscard]] Time oldest_timeout() const {
    return outstanding_.empty() ? never : timeout_after(outstanding_.first().sent_at, outstanding_.first_key());
  }

  std::size_t window_;
};

}  // namespace brokersim
