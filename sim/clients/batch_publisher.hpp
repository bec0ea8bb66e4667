#pragma once

#include <vector>

#include "sim/clients/publisher.hpp"

namespace brokersim {

/// The strategies that send a window of messages and then wait for all: `batch` and `transaction`.
/// A failure does not say which message failed, so the whole batch is sent again.
class BatchPublisher final : public Publisher {
 public:
  BatchPublisher(BrokerNode& node, const PublisherSpec& spec, std::uint32_t index) : Publisher(node, spec, index) {}

  void for_each_in_hand(const std::function<void(Ticket)>& visit) const override;

 private:
  [[nodiscard]] bool may_send(bool is_resend) const override;
  void on_sent(Ticket ticket) override;
  void on_pause() override;
  void on_answer(const Attempt& attempt, bool is_ack) override;
  void on_commit() override;
  void on_timeout() override;
  void on_disconnected(bool /*is_reset*/) override { conclude(true); }

  [[nodiscard]] bool is_transactional() const { return spec_.confirm.strategy == Strategy::transaction; }
  void conclude(bool has_failed);

  std::vector<Ticket> batch_;
  /// Those of the batch that came back. A return names its message, so they alone are sent again.
  std::vector<Ticket> returned_;
  bool is_waiting_ = false;
  bool saw_nack_ = false;
};

}  // namespace brokersim
