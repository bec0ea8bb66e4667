#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/broker_timer.hpp"
#include "core/channel/confirms.hpp"
#include "core/channel/connection.hpp"
#include "core/queue/queue.hpp"
#include "core/support/sequence_map.hpp"

namespace brokersim::core {

/// Turns a client's methods into commands to queues, and the queues' answers into frames. A closed channel ignores
/// everything, but stays in memory until `Broker::forget_closed` finds that nothing points to it.
class Channel final : public Sender {
 public:
  Channel(Runtime& runtime, Connection& connection, Label label);

  /// A channel that was opened later has a higher id.
  [[nodiscard]] std::uint64_t id() const { return id_; }
  [[nodiscard]] std::uint32_t timer_id() const { return tick_timer_.id(); }
  [[nodiscard]] bool is_open() const { return is_open_; }
  [[nodiscard]] bool answers_publishes() const { return is_confirming_ || transaction_; }
  [[nodiscard]] std::size_t unacked() const { return unacked_.size(); }
  [[nodiscard]] const std::vector<std::unique_ptr<Consumer>>& consumers() const { return consumers_; }
  [[nodiscard]] Connection& connection() const { return connection_; }
  /// A quorum queue is behind, so the connection gets no more credit for publishes.
  [[nodiscard]] bool is_throttled() const { return throttling_queues_ > 0; }
  /// Whether the channel has used this quorum queue before.
  [[nodiscard]] bool knows(const Queue& queue) const { return queue.id() < is_known_.size() && is_known_[queue.id()]; }
  /// When the consumer timeout will fire if nothing is settled.
  [[nodiscard]] Time timeout_due() const;
  void for_each_uncommitted(const std::function<void(const Message&)>& visit) const;

  // Broker::handle passes the client's methods to these handlers, which throw AmqpError. They are defined in
  // publishing.cpp, consuming.cpp and declaring.cpp.
  void handle(const method::Publish& method);
  void handle(const method::ConfirmSelect& method);
  void handle(const method::TxSelect& method);
  void handle(const method::TxCommit& method);
  void handle(const method::TxRollback& method);
  void handle(const method::Qos& method);
  void handle(const method::Consume& method);
  void handle(const method::Cancel& method);
  void handle(const method::Get& method);
  void handle(const method::Settle& method);
  void handle(const method::Recover& method);
  void handle(const method::ExchangeDeclare& method);
  void handle(const method::ExchangeDelete& method);
  void handle(const method::QueueDeclare& method);
  void handle(const method::QueuePurge& method);
  void handle(const method::QueueDelete& method);
  void handle(const method::Bind& method);
  void handle(const method::ChannelClose& method);

  // Queues call the following functions.
  [[gnu::flatten]] void confirmed(std::uint64_t sequence, Queue& queue) override;
  void refused(std::uint64_t sequence, Queue& queue) override;
  void throttle(bool on) override;
  [[nodiscard]] std::uint32_t unread_publishes() const override {
    return is_open_ ? runtime_.host.unread_publishes(connection_.label, label_) : 0;
  }
  /// Whether a classic queue may deliver now. If not, the queue gets a `resume` command later.
  bool reserve_delivery(const Consumer& consumer);
  void deliver(Consumer& consumer, const Delivery& delivery);
  void answer_get(Queue& queue, const Delivery& delivery, std::uint64_t message_count);
  void cancel_by_broker(Consumer& consumer);

  void send(const Frame& frame) const {
    if (is_open_) {
      runtime_.host.send(connection_.label, label_, frame);
    }
  }

  // The broker calls the following functions.
  void send_confirms();
  [[gnu::noinline]] void resume_deliveries();
  void fail(const AmqpError& error);
  void close();
  /// Cancels or resumes consumers, and tells queues of a lost channel, after the partition has changed.
  void review_reach();
  /// One more publish is refused for this quorum queue, which did not answer the channel's first call in time.
  void give_up_registering(const Queue& queue) { unanswering_queues_.push_back(&queue); }

  /// The call that a channel makes before its first publish to another node has failed, and it makes no other.
  void give_up_asking_for_delegates() { knows_delegates_ = true; }

 private:
  struct Unacked {
    std::uint64_t tag;
    Queue* queue;
    /// The consumer is null for a basic.get.
    Consumer* consumer;
    std::uint64_t number;
    /// The time is `never` once the queue has taken the delivery back.
    Time delivered_at;
  };

  /// A delivery that waits to cross a partition.
  struct InTransit {
    Consumer* consumer;
    Delivery delivery;
  };

  struct Transaction {
    struct Publish {
      method::Publish method;
      std::uint64_t sequence;
      /// An index into `routes`.
      std::size_t route;
    };

    struct Settlement {
      method::Outcome outcome;
      bool is_reject;
      std::vector<Unacked> deliveries;
    };

    std::vector<Publish> publishes;
    /// Routes are found at the publish, not at the commit.
    std::vector<Route> routes;
    std::vector<Settlement> settlements;
    bool is_committing = false;
  };

  void post(Queue& queue, const Command& command) { runtime_.post(connection_.node, queue, command); }
  void reply(Frame::Method method, bool no_wait = false) const;
  [[nodiscard, gnu::noinline]] AmqpError refusal_of(const method::Publish& method, const Route& route) const;
  void dispatch(const method::Publish& method, const Route& route, std::uint64_t sequence);
  [[gnu::noinline]] void add_to_transaction(const method::Publish& method, const Route& route);
  [[gnu::noinline]] bool register_with(Queue& queue);
  void note_confirm_news();
  Transaction& transaction();
  void abandon_publishes();

  [[gnu::noinline]] void hold_back(Queue& queue);
  [[gnu::noinline]] void settle_collected(const method::Settle& method);
  void collect(std::uint64_t tag, bool multiple);
  void settle(std::vector<Unacked>& deliveries, method::Outcome outcome, bool is_reject = false);
  void settle_in_order(std::span<const Unacked> deliveries, method::Outcome outcome, bool is_reject);
  std::uint64_t record_delivery(Queue& queue, Consumer* consumer, std::uint64_t number);
  [[nodiscard]] Consumer* find_consumer(const std::string& tag) const;
  [[nodiscard, gnu::noinline]] Time first_tick_after(Time time) const;
  void check_consumer_timeout();
  // Applies to versions in which each delivery has its own timeout.
  [[nodiscard]] static Time deadline_of(const Unacked& delivery);
  void note_timeout(Time timeout);
  void time_out_deliveries();

  // These are defined in reach.cpp.
  [[nodiscard, gnu::noinline]] bool has_room_in_transit(const Consumer& consumer) const;
  [[gnu::noinline]] void keep_in_transit(Consumer& consumer, const Delivery& delivery);
  [[gnu::noinline]] void keep_in_transit(std::uint64_t confirm, Queue& queue);
  void review_confirms_in_transit();
  /// Returns whether the answer is held up.
  [[gnu::noinline]] bool ask_for_delegates(const Queue& queue);
  /// Ends the wait of the deliveries from one queue, or from all if it is null.
  void end_transit(const Queue* from, bool arrives);
  [[nodiscard]] bool log_still_has_transit(const Queue& queue) const;
  void lose_sight_of(Queue& queue);
  void regain_sight_of(Queue& queue);

  [[nodiscard]] const std::string& queue_name(const std::string& given) const;
  [[nodiscard]] Queue& accessible_queue(const std::string& given) const;
  void check_access(const Queue& queue) const;
  Queue& declare(method::QueueDeclare declaration, const Queue* existing);
  void remember(Queue& queue);

  Runtime& runtime_;
  Connection& connection_;
  VirtualHost& vhost_;
  Label label_;
  std::uint64_t id_;
  bool is_open_ = true;
  bool knows_delegates_ = false;
  bool is_confirming_ = false;
  bool has_confirm_news_ = false;
  std::uint32_t throttling_queues_ = 0;
  std::uint64_t next_sequence_ = 1;
  std::uint64_t next_tag_ = 1;
  SequenceMap<Unacked> unacked_;
  std::uint16_t global_prefetch_ = 0;
  std::uint16_t consumer_prefetch_ = 0;
  std::int64_t global_volume_ = 0;
  Confirms confirms_;
  std::vector<bool> is_known_;
  std::optional<Transaction> transaction_;
  /// The queues that must be told when this channel closes.
  std::vector<Queue*> known_queues_;
  std::string last_declared_queue_;
  std::vector<Queue*> given_up_queues_;
  std::vector<const Queue*> unanswering_queues_;
  std::vector<InTransit> in_transit_;
  std::vector<std::pair<std::uint64_t, Queue*>> confirms_in_transit_;

  std::vector<std::unique_ptr<Consumer>> consumers_;
  std::vector<Unacked> collected_;
  std::vector<Queue*> held_back_;
  Time opened_at_;
  /// A check at this interval misses no delivery's own timeout.
  Time shortest_timeout_ = never;
  BrokerTimer tick_timer_;
};

}  // namespace brokersim::core
