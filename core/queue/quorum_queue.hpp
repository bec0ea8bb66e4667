#pragma once

#include <vector>

#include "core/broker_timer.hpp"
#include "core/queue/dead_letter_worker.hpp"
#include "core/queue/queue.hpp"
#include "core/queue/quorum_backlog.hpp"
#include "core/queue/quorum_consumers.hpp"
#include "core/queue/quorum_delays.hpp"
#include "core/queue/quorum_senders.hpp"
#include "core/support/sequence_map.hpp"

namespace brokersim::core {

/// A quorum queue writes each command to its log first, and acts on the command once it is written.
class QuorumQueue final : public Queue {
 public:
  QuorumQueue(Runtime& runtime, VirtualHost& vhost, method::QueueDeclare declaration, Table policy);

  [[nodiscard]] std::uint64_t ready() const override { return backlog_.size(); }
  [[nodiscard]] std::uint64_t unacked() const override { return checkouts_.size(); }
  [[nodiscard]] std::uint64_t arriving() const override;
  [[nodiscard]] std::uint32_t consumer_count() const override;
  [[nodiscard]] Time expiry() const override { return unused_timer_.due(); }
  void for_each_copy(const CopyVisitor& visit) const override;
  void list_senders(std::set<const Sender*>& senders) const override;

  void check_subscribe(const method::Consume& method, bool has_global_prefetch) const override;
  void check_get() const override;
  void check_delete(const method::QueueDelete& method) const override;

  void add_to_backlog(const Message& message) override {
    enqueue({.kind = Command::Kind::enqueue, .message = message});
  }
  void on_upgrade() override;
  void written(Position position) override;
  void stop(std::optional<Position> surviving) override;
  void start() override;
  void set_leaderless(bool is_leaderless) override;
  void drop_uncommitted(NodeId from) override;
  void drop_unsent() override;

 private:
  /// A channel whose node is out of reach, and which keeps its deliveries until `due`.
  struct Absentee {
    const Channel* channel;
    Time due;
  };

  void handle(const Command& command) override;
  void dismantle() override;

  void apply(const Command& command);
  void enqueue(const Command& command);
  void settle(const Command& command);
  void settle_late(const Command& command);
  void time_out(const Command& command);
  void finish_settling(Consumer* consumer);
  void get(const Command& command);
  void purge(const Command& command);
  void channel_down(const Channel& channel, bool has_failed = true);
  void suspect(const Channel& channel);
  void forget_absence_of(const Channel& channel);
  void drop_publish(Command& command, Exit exit);
  /// Requeues the messages of the absentees that are due or, with `restarted`, of the absentees on that node.
  void give_up_absentees(std::optional<NodeId> restarted);
  void configure();
  void halt();

  void release(const Checkout& held);
  /// Requeues the entry. Returns false if it was over the delivery limit and was discarded instead.
  bool give_back(Entry entry, bool consumer_failed);
  void requeue_at_back(const Checkout& held);
  void discard(Entry entry, DeathReason reason);
  void wake();
  void advance();
  void hand_out();
  void drop_expired() {
    if (backlog_.head_expiry() <= runtime_.now) [[unlikely]] {
      take_expired();
    }
  }
  void take_expired();
  void enforce_limit();
  void drop_overflow();
  void note_activity();

  [[nodiscard]] bool is_over_limit() const;
  [[nodiscard]] bool is_well_below_limit() const;
  [[nodiscard]] Delivery delivery_of(const Entry& entry, std::uint64_t number) const;

  /// Commands that are not written yet, and the position of the first.
  Ring<Command> log_;
  std::uint64_t applied_ = 0;
  bool is_leaderless_ = false;
  bool was_well_below_limit_ = false;
  std::uint32_t open_gets_ = 0;
  std::uint64_t next_sequence_ = 0;
  std::uint64_t next_checkout_ = 1;
  SequenceMap<Checkout> checkouts_;
  /// The checkouts that `advance` has made and not yet handed to their channels.
  std::vector<std::pair<Consumer*, Delivery>> outgoing_;
  QuorumSenders senders_;
  QuorumConsumers consumers_;
  std::vector<Absentee> absentees_;
  QuorumDelays delays_;
  DeadLetterWorker dead_letters_;
  /// Fires at the next TTL, delayed retry or absentee's deadline.
  BrokerTimer wake_timer_;

  QuorumBacklog backlog_;
  std::vector<Entry> overflow_;
  /// The position of the first command that came without a leader.
  std::uint64_t leaderless_from_ = 0;
  Time started_at_ = 0;
  BrokerTimer unused_timer_;
};

}  // namespace brokersim::core
