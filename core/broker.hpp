#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>

#include "core/channel/channel.hpp"
#include "core/virtual_host.hpp"

namespace brokersim::core {

/// A RabbitMQ node or cluster, as a state machine. Each entry takes the time, does all that follows from it at that
/// moment, and tells the Host. Step scripts and load runs both go through here.
class Broker : Pinned {
 public:
  explicit Broker(Host& host, const BrokerConfig& limits = {}, NodeId nodes = 1)
      : runtime_(host, limits), nodes_(nodes) {}

  [[nodiscard]] const BrokerConfig& limits() const { return runtime_.limits; }

  /// Made on first use.
  VirtualHost& vhost(const std::string& name);
  [[nodiscard]] const std::map<std::string, VirtualHost>& vhosts() const { return vhosts_; }
  /// Deleted ones too.
  void for_each_queue(const std::function<void(Queue&)>& visit) const;
  /// Those that wait to cross a partition too.
  void for_each_copy(const std::function<void(const Queue&, const Entry&, Place)>& visit) const;

  /// Changes topology or policies from outside any connection, as an operator does.
  void administer(Time now, const std::function<void()>& change);

  Connection& connect(VirtualHost& vhost, Label label, NodeId node = 0);
  Channel& open_channel(Time now, Connection& connection, Label label);
  /// The client closed it, or its socket broke.
  void disconnect(Time now, Connection& connection);
  [[gnu::noinline]] void set_writable(Time now, Connection& connection, bool is_writable);

  /// A method from a client, on an open channel. An error closes the channel or its connection.
  template <typename Method>
  void handle(Time now, Channel& channel, const Method& method) {
    runtime_.now = now;
    try {
      channel.handle(method);
    } catch (const AmqpError& error) {
      fail(channel, error);
    }
    drain_mailbox();
  }

  void ring(Time now, BrokerTimer& timer);
  void written(Time now, Queue& queue, Position position);
  static void secured(Queue& queue, Position position) { queue.secured(position); }

  // In a cluster a quorum queue outlives any node. The host says when it has a leader and what is committed.
  /// A clean stop closes the node's connections and writes everything.
  void shut_down(Time now, NodeId node = 0);
  /// `surviving` says how much of each queue's record is left.
  void crash(Time now, const std::function<Position(const Queue&)>& surviving, NodeId node = 0);
  void start(Time now, NodeId node = 0);
  /// Call it again whenever a queue has moved to another node.
  void set_partition(Time now, const Partition& partition);

  /// Whether any waits to cross a partition.
  [[nodiscard]] bool holds_publishes() const;

  /// The next moment at which mere waiting costs a message its place: a consumer timeout, or x-expires on a queue
  /// that holds any. `never` if there is none.
  [[nodiscard]] Time next_timeout() const;

 private:
  [[gnu::noinline]] void fail(Channel& channel, const AmqpError& error);
  void close(Connection& connection, const AmqpError* reason);
  std::vector<Connection*> close_channels_on(NodeId node);
  [[nodiscard]] bool shares_fate(const Queue& queue, NodeId node) const;
  /// Holds or refuses a letter that cannot cross the partition.
  [[gnu::noinline]] bool intercept(const Runtime::Letter& letter);
  static void throttle_sender(const Runtime::Letter& letter, bool on);
  void stop_queues(NodeId node, const std::function<std::optional<Position>(const Queue&)>& surviving);

  void drain_mailbox() {
    do {
      runtime_.mailbox.drain([this](const Runtime::Letter& letter) {
        if (!is_divided_ || !intercept(letter)) [[likely]] {
          letter.queue->receive(letter.command);
        }
      });
    } while (!runtime_.confirming.empty() && send_confirms());
  }
  /// Says whether that left anything in the mailbox.
  [[gnu::noinline]] bool send_confirms();

  Runtime runtime_;
  NodeId nodes_;
  NodeId stopped_nodes_ = 0;
  bool is_divided_ = false;
  std::vector<Runtime::Letter> held_;
  std::map<std::string, VirtualHost> vhosts_;
  std::deque<Connection> connections_;
  std::deque<Channel> channels_;
  std::vector<Connection*> open_connections_;
};

}  // namespace brokersim::core
