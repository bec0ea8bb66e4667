#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>

#include "core/amqp/methods.hpp"
#include "core/queue/consumer.hpp"
#include "core/queue/entry.hpp"
#include "core/queue/settings.hpp"
#include "core/runtime.hpp"

namespace brokersim::core {

class VirtualHost;
struct Connection;

/// Where in a queue a copy is.
enum class Place : std::uint8_t {
  /// Not yet written to the log.
  arriving,
  /// Like `arriving`, for a dead letter that its source queue still keeps.
  arriving_guarded,
  ready,
  unacked,
  /// A dead letter on its way to its targets, kept until they confirm.
  forwarding,
  /// Like `forwarding`, but the dead letter has no route or was refused.
  undeliverable,
};

using CopyVisitor = std::function<void(const Entry& entry, Place place)>;

/// What every type of queue offers. A deleted queue stays in memory, so pointers to it remain valid.
class Queue : Pinned {
 public:
  /// How a type of queue writes. A classic queue keeps its own index; all quorum queues of a node share one log.
  enum class Storage : std::uint8_t { none, index, log };

  struct Statistics {
    std::uint64_t max_ready = 0;
    std::uint64_t max_unacked = 0;
    /// The longest that a message stayed beyond its TTL.
    Time max_overstay = 0;
    bool had_consumers = false;
    bool expired = false;
  };

  virtual ~Queue() = default;

  /// Queues are numbered from 0, without gaps, and an id is never reused.
  [[nodiscard]] std::uint32_t id() const { return id_; }
  [[nodiscard]] const std::string& name() const { return declaration_.queue; }
  [[nodiscard]] VirtualHost& vhost() const { return vhost_; }
  [[nodiscard]] const method::QueueDeclare& declaration() const { return declaration_; }
  [[nodiscard]] QueueType type() const { return type_; }
  [[nodiscard]] Storage storage() const { return storage_; }
  [[nodiscard]] const QueueSettings& settings() const { return settings_; }
  [[nodiscard]] const Table& policy() const { return policy_; }
  /// Whether an argument or policy asks for at-least-once dead-lettering. The settings say whether it is in effect.
  [[nodiscard]] bool asks_for_at_least_once() const;
  [[nodiscard]] const Statistics& statistics() const { return statistics_; }
  [[nodiscard]] bool deleted() const { return deleted_; }
  /// The queue's home node, or the node of its leader.
  [[nodiscard]] NodeId node() const { return node_; }
  void move_to(NodeId node) { node_ = node; }
  /// Whether the queue has stopped with its node.
  [[nodiscard]] bool is_down() const { return is_down_; }
  void set_down(bool is_down) { is_down_ = is_down; }
  /// The connection that an exclusive queue belongs to.
  [[nodiscard]] const Connection* owner() const { return owner_; }
  void reserve_for(const Connection& owner) { owner_ = &owner; }

  [[nodiscard]] virtual std::uint64_t ready() const = 0;
  [[nodiscard]] virtual std::uint64_t unacked() const { return 0; }
  /// The publishes that are in the queue's log and not yet committed.
  [[nodiscard]] virtual std::uint64_t arriving() const { return 0; }
  /// Counts consumers as queue.declare-ok reports them.
  [[nodiscard]] virtual std::uint32_t consumer_count() const { return 0; }
  /// When x-expires will delete the queue if it stays unused.
  [[nodiscard]] virtual Time expiry() const { return never; }
  virtual void for_each_copy(const CopyVisitor& visit) const = 0;
  /// Adds every channel that the queue still points to, itself or through a consumer.
  virtual void list_senders(std::set<const Sender*>& /*senders*/) const {}

  /// Each check throws AmqpError if this queue refuses the method.
  virtual void check_subscribe(const method::Consume& method, bool has_global_prefetch) const;
  virtual void check_get() const;
  virtual void check_delete(const method::QueueDelete& /*method*/) const {}

  /// Called when a client declares the queue again.
  virtual void touch() {}
  void set_policy(Table definition);
  /// Takes a message that has been on its disk since before the run.
  virtual void add_to_backlog(const Message& /*message*/) {}
  /// Called when the broker has the rules of another version.
  virtual void on_upgrade() {}
  /// Tells the host of a message's new route. Call this before any copy is forwarded.
  void announce_reroute(const Message& message, const Content& letter, const Route& route) const {
    runtime_.host.observe(
        {.kind = Observation::Kind::rerouted, .message = message, .queue = this, .route = &route, .letter = &letter});
  }

  void receive(const Command& command) {
    if (deleted_ || is_down_) [[unlikely]] {
      receive_when_absent(command);
    } else {
      handle(command);
    }
  }

  [[gnu::noinline]] void refuse(const Command& enqueue, Exit exit = Exit::refused);

  /// For a classic queue with a journal, counts the entries up to the last one whose body is too large for the journal.
  /// Such a body is not synced.
  [[nodiscard]] virtual std::uint64_t unjournaled_entries() const { return 0; }
  virtual void written(Position /*position*/) {}
  virtual void secured(Position /*position*/) {}

  /// Stops the queue with its node. `surviving` is how much of its record a crash left; empty after a clean stop.
  virtual void stop(std::optional<Position> surviving) = 0;
  virtual void start() = 0;
  /// A replicated queue without a leader only collects commands.
  virtual void set_leaderless(bool /*is_leaderless*/) {}
  /// Drops the uncommitted publishes that came from a node that has died.
  virtual void drop_uncommitted(NodeId /*from*/) {}
  /// Drops the publishes that no leader has seen, and whose channels have closed.
  virtual void drop_unsent() {}
  /// Lets go of every copy and consumer, for good.
  void destroy(Exit exit);

 protected:
  Queue(Runtime& runtime, VirtualHost& vhost, method::QueueDeclare declaration, Table policy, Storage storage);

  virtual void handle(const Command& command) = 0;
  virtual void dismantle() = 0;

  [[nodiscard]] QueueSettings current_settings() const;
  [[nodiscard]] Time expiry_of(const Message& message) const {
    const Time ttl = std::min(settings_.message_ttl, message.content->ttl());
    return ttl == never ? never : runtime_.now + ttl;
  }

  void observe(Observation::Kind kind, const Message& message, const Queue* guard = nullptr) const {
    runtime_.host.observe({.kind = kind, .message = message, .queue = this, .guard = guard});
  }

  void leave(const Message& message, Exit exit, const Queue* guard = nullptr) const {
    runtime_.host.observe(
        {.kind = Observation::Kind::left, .exit = exit, .message = message, .queue = this, .guard = guard});
  }

  void confirm(const Command& enqueue) {
    if (enqueue.number != 0) {
      enqueue.sender->confirmed(enqueue.number, *this);
    }
  }

  /// Dead-letters at most once, if the queue has a dead-letter exchange. The caller must then let the copy leave by the
  /// returned exit.
  [[nodiscard, gnu::noinline]] Exit dead_letter(const Message& message, DeathReason reason, std::uint32_t failures = 0);
  void forward(const Message& message, Queue& target);
  void record_depth(std::uint64_t ready, std::uint64_t unacked) {
    statistics_.max_ready = std::max(statistics_.max_ready, ready);
    statistics_.max_unacked = std::max(statistics_.max_unacked, unacked);
  }
  void record_expiry(const Entry& entry) {
    statistics_.max_overstay = std::max(statistics_.max_overstay, runtime_.now - entry.expiry);
  }
  void expire();

  static Channel& channel_of(const Command& command);

  Runtime& runtime_;
  Statistics statistics_;
  QueueSettings settings_;

 private:
  [[gnu::noinline]] void receive_when_absent(const Command& command);

  std::uint32_t id_;
  QueueType type_;
  Storage storage_;
  NodeId node_ = 0;
  bool deleted_ = false;
  bool is_down_ = false;
  VirtualHost& vhost_;
  method::QueueDeclare declaration_;
  Table policy_;
  const Connection* owner_ = nullptr;
};

}  // namespace brokersim::core
