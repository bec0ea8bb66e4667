#pragma once

#include <optional>
#include <vector>

#include "sim/clients/client.hpp"
#include "sim/ledger/histogram.hpp"

namespace brokersim {

/// Subscribes to a queue and calls its handler for one delivery at a time.
class Consumer final : public Client {
 public:
  struct Statistics {
    std::uint64_t calls = 0;
    std::uint64_t successes = 0;
    std::uint64_t failures = 0;
    /// Messages that this consumer was the first to finish.
    std::uint64_t processed = 0;
    /// Channels lost to the consumer timeout, the only error that it can cause.
    std::uint64_t timeouts = 0;
    Time first_delivery_at = never;
    Time last_finished_at = 0;
    Histogram latency;
  };

  /// `futile_calls` counts, over all consumers, the latest calls in a row that were bound to fail and to be repeated.
  Consumer(BrokerNode& node, const ConsumerSpec& spec, int index, std::uint64_t& futile_calls);

  [[nodiscard]] const ConsumerSpec& spec() const { return spec_; }
  [[nodiscard]] const Statistics& statistics() const { return statistics_; }
  [[nodiscard]] const core::Queue& queue() const { return *queue_; }
  [[nodiscard]] Account account() const { return account_; }
  /// Whether its whole prefetch is taken by deliveries that it will never settle, or that fail and come back.
  [[nodiscard]] bool is_jammed() const;
  /// Deliveries that it is done with and will never settle.
  [[nodiscard]] const std::vector<Ticket>& held() const { return held_; }

  void crash(Time downtime);
  void add_exposure(Exposure& exposure) const override;
  /// Deliveries that its handler has yet to finish, those still in the network included.
  void for_each_unhandled(const std::function<void(Ticket)>& visit) const;

 private:
  struct Delivery {
    Reply reply;
    /// Null once its connection is gone, and with it the means to settle.
    Socket* socket;
  };

  struct Behaviour {
    const HandlerSpec* handler;
    Dice dice;
    /// Each holds for every consumer of this queue, so that none can settle this kind of message for good.
    bool always_fails;
    bool always_times_out;
  };

  void on_connected() override;
  void on_disconnected(bool is_reset) override;
  void on_reply(const Reply& reply) override;
  void on_channel_error() override { ++statistics_.timeouts; }
  void on_undelivered(const Reply& reply) override;

  const Behaviour& behaviour_for(std::uint32_t kind);
  static std::optional<core::method::Outcome> outcome_of(OnFailure reaction);
  /// For a delivery that the broker has let go of and the handler did not finish.
  [[nodiscard]] Cause unfinished_cause() const {
    return spec_.ack == AckMode::no_ack ? Cause::auto_ack : Cause::early_ack;
  }

  void work();
  void hold();
  void start_call();
  void finish_call();
  void on_call_over();
  void settle(core::method::Outcome outcome);
  void settle_failure(const HandlerSpec& handler);
  [[nodiscard]] bool comes_back_for_ever(const HandlerSpec& handler) const;
  [[nodiscard]] bool requeues_to_the_end() const;
  [[nodiscard]] bool always_times_out(const ConsumerSpec& spec, const HandlerSpec& handler) const;
  void drop_buffer();
  void drop_held();

  const ConsumerSpec& spec_;
  int index_;
  const core::Queue* queue_;
  Account account_;
  /// By the kind of the message.
  std::vector<std::optional<Behaviour>> behaviours_;
  Ring<Delivery> buffer_;
  std::optional<Delivery> running_;
  Dice call_dice_{0};
  std::vector<Ticket> held_;
  std::uint64_t own_futile_calls_ = 0;
  std::uint64_t& futile_calls_;
  Timer call_timer_;
  Statistics statistics_;
};

}  // namespace brokersim
