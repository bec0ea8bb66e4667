#pragma once

#include <vector>

#include "core/broker_timer.hpp"
#include "core/queue/classic_backlog.hpp"
#include "core/queue/classic_consumers.hpp"
#include "core/queue/classic_index.hpp"
#include "core/queue/queue.hpp"
#include "core/support/sequence_map.hpp"

namespace brokersim::core {

/// A classic queue acts on each command at once, and writes afterwards.
class ClassicQueue final : public Queue {
 public:
  ClassicQueue(Runtime& runtime, VirtualHost& vhost, method::QueueDeclare declaration, Table policy);

  [[nodiscard]] std::uint64_t ready() const override { return backlog_.size(); }
  [[nodiscard]] std::uint64_t unacked() const override { return checkouts_.size(); }
  [[nodiscard]] std::uint32_t consumer_count() const override;
  [[nodiscard]] Time expiry() const override { return unused_timer_.due(); }
  void for_each_copy(const CopyVisitor& visit) const override;
  void list_senders(std::set<const Sender*>& senders) const override;

  void check_subscribe(const method::Consume& method, bool has_global_prefetch) const override;
  void check_get() const override {}
  void check_delete(const method::QueueDelete& method) const override;

  void touch() override;
  void add_to_backlog(const Message& message) override;
  void on_upgrade() override;
  void written(Position position) override;
  [[nodiscard]] std::uint64_t unjournaled_entries() const override { return index_.unjournaled_entries(); }
  void secured(Position position) override { index_.secured(position); }
  void stop(std::optional<Position> surviving) override;
  void start() override;

 private:
  struct AwaitedWrite {
    std::uint64_t sequence;
    std::uint64_t number;
    Sender* sender;
  };

  [[gnu::flatten]] void handle(const Command& command) override;
  void dismantle() override;

  void enqueue(const Command& command);
  void store(const Entry& entry, const Command& command);
  void settle(const Command& command);
  [[gnu::noinline]] void manage(const Command& command);
  void get(const Command& command);
  void purge(const Command& command);
  void cancel(Consumer& consumer);
  void channel_down(const Channel& channel);
  void configure(const QueueSettings& settings);

  [[gnu::noinline, gnu::flatten]] void dispatch();
  std::uint64_t check_out(const Entry& entry, Channel& channel, Consumer* consumer);
  [[gnu::noinline]] void requeue_settling();
  [[gnu::noinline]] void discard_settling();
  void remove(const Entry& entry, Exit exit);
  [[gnu::noinline]] bool drop_overflow();
  [[gnu::noinline]] void drop_expired();
  bool delete_if_abandoned();
  void forget_clients();

  [[nodiscard]] bool is_stored(const Message& message) const {
    return message.content->persistent() && declaration().durable;
  }

  [[nodiscard]] bool is_redelivery(const Entry& entry) const {
    return entry.failures > 0 || (entry.returns > 0 && entry.sequence < first_gaps_[backlog_.level_of(entry.message)]);
  }

  [[nodiscard]] bool counts_failures() const { return runtime_.limits.classic_queues_count_failures; }

  ClassicBacklog backlog_;
  ClassicConsumers consumers_;
  ClassicIndex index_;
  /// RabbitMQ sets `redelivered` from a counter of consecutive deliveries. An undelivered message that a clean restart
  /// drops stops that counter, and no later message is flagged again. Each priority has its own first gap.
  std::vector<std::uint64_t> first_gaps_;
  SequenceMap<Checkout> checkouts_;
  Ring<AwaitedWrite> awaited_;
  /// The entries of the nack or reject being handled, and whether settling has freed a full consumer.
  std::vector<Entry> settling_;
  bool settling_unblocks_ = false;
  std::uint64_t next_sequence_ = 0;
  std::uint64_t next_checkout_ = 1;
  bool had_consumer_since_start_ = false;
  BrokerTimer ttl_timer_;
  BrokerTimer unused_timer_;
};

}  // namespace brokersim::core
