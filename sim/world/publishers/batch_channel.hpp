#pragma once

#include <optional>
#include <vector>

#include "sim/world/publishers/publishing_channel.hpp"

namespace brokersim {

/// The strategies that send a window of messages and then wait for all: `batch` and `transaction`.
/// A failure does not say which message failed, so the whole batch is sent again.
class BatchChannel final : public PublishingChannel {
 public:
  explicit BatchChannel(PublisherInstance& instance)
      : PublishingChannel(instance), commit_timer_(engine_, Callback::to<&BatchChannel::commit>(this)) {}

  void surrender(std::vector<Ticket>& tickets) override;
  void for_each_in_hand(const std::function<void(Ticket)>& visit) const override;

 private:
  [[nodiscard]] bool may_send(bool is_resend) const override;
  void on_sent(Ticket ticket) override;
  void on_idle() override;
  void on_answer(const Attempt& attempt, bool is_ack) override;
  void on_commit() override;
  void on_timeout() override;
  void on_lost(bool /*is_reset*/) override;

  [[nodiscard]] bool is_transactional() const { return spec_.confirm.strategy == Strategy::transaction; }
  /// `failure` is the reaction to apply if the batch as a whole has failed.
  void conclude(std::optional<Reaction> failure);
  void conclude_answered();
  void commit();
  void clear();

  std::vector<Ticket> batch_;
  /// The batch's returned messages. A return names its message, so only these are sent again.
  std::vector<Ticket> returned_;
  bool is_waiting_ = false;
  bool saw_nack_ = false;
  /// This is set while the caller works between its last publish and the commit.
  Deadline commit_timer_;
};

}  // namespace brokersim
