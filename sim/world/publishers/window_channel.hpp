#pragma once

#include "sim/world/publishers/publishing_channel.hpp"

namespace brokersim {

/// The strategies that treat each message alone: `none`, `single`, and `async` with its window.
/// A message that waits for another attempt keeps its place in the window.
class WindowChannel final : public PublishingChannel {
 public:
  WindowChannel(PublisherInstance& instance, std::uint64_t window) : PublishingChannel(instance), window_(window) {}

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

  void on_idle() override { timeout_.set(oldest_timeout()); }

  [[gnu::flatten]] void on_answer(const Attempt& attempt, bool is_ack) override {
    if (is_ack && accept(attempt)) {
      finish(attempt.ticket);
    } else {
      fail(is_ack ? spec_.on_return : spec_.on_nack, attempt.ticket);
    }
  }

  void on_timeout() override {
    while (oldest_timeout() <= now()) {
      const Ticket ticket = outstanding_.take_first().ticket;
      note_timeout(ticket);
      fail(spec_.on_timeout, ticket);
    }
  }

  void on_lost(bool /*is_reset*/) override {
    timeout_.set(never);
    while (!outstanding_.empty()) {
      fail(spec_.on_disconnect, outstanding_.take_first().ticket);
    }
  }

  void fail(Reaction reaction, Ticket ticket) { react(reaction, ticket, backoff_for(ticket)); }

  [[nodiscard]] Time oldest_timeout() const {
    return outstanding_.empty() ? never : timeout_after(outstanding_.first().sent_at, outstanding_.first_key());
  }

  std::uint64_t window_;
};

}  // namespace brokersim
