#pragma once

#include <functional>
#include <list>
#include <map>
#include <string>

#include "core/channel/channel.hpp"
#include "core/held_commands.hpp"
#include "core/virtual_host.hpp"

namespace brokersim::core {

/// A RabbitMQ node or cluster, as a state machine. Each entry point takes the current time, does all that follows at
/// that moment, and tells the Host. Step scripts and load runs both use this class.
class Broker : Pinned {
 public:
  explicit Broker(Host& host, const BrokerConfig& limits = {}, NodeId nodes = 1)
      : runtime_(host, limits), nodes_(nodes), held_(runtime_) {}

  [[nodiscard]] const BrokerConfig& limits() const { return runtime_.limits; }

  /// Creates the virtual host on first use.
  VirtualHost& vhost(const std::string& name);
  [[nodiscard]] const std::map<std::string, VirtualHost>& vhosts() const { return vhosts_; }
  /// Visits deleted queues too.
  void for_each_queue(const std::function<void(Queue&)>& visit) const;
  /// Also visits the copies that wait to cross a partition.
  void for_each_copy(const std::function<void(const Queue&, const Entry&, Place)>& visit) const;

  /// Changes topology or policies from outside any connection, as an operator does.
  void administer(Time now, const std::function<void()>& change);

  Connection& connect(VirtualHost& vhost, Label label, NodeId node = 0);
  Channel& open_channel(Time now, Connection& connection, Label label);
  /// The client closed the connection, or its socket broke.
  void disconnect(Time now, Connection& connection);
  /// Closes the channel or the connection, as the error's code says, for a reason that the host has found.
  void refuse(Time now, Connection& connection, Channel* channel, const AmqpError& error);
  /// Counts the channels and connections that are in memory, open or not.
  [[nodiscard]] std::size_t remembered() const { return channels_.size() + connections_.size(); }
  /// Frees the closed channels and connections that neither a queue nor the host points to.
  void forget_closed(std::set<const Sender*> kept, std::set<const Connection*> kept_connections);
  [[gnu::noinline]] void set_writable(Time now, Connection& connection, bool is_writable);

  /// Handles a client's method on an open channel. An error closes the channel or its connection.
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

  // Stops a node cleanly, which closes its connections and writes everything. In a cluster a quorum queue outlives any
  // node: the host says when the queue has a leader and what is committed.
  void shut_down(Time now, NodeId node = 0);
  /// `surviving` says how much of each queue's record is left.
  void crash(Time now, const std::function<Position(const Queue&)>& surviving, NodeId node = 0);
  /// Deletes what is left of the transient queues of a node that is down. Its start does that too.
  void delete_transient_queues(Time now, NodeId node);
  void start(Time now, NodeId node = 0);
  /// All nodes follow the rules of another version from now on.
  void upgrade(Time now, const BrokerConfig& limits);
  /// The host must call this again whenever a queue has moved to another node.
  void set_partition(Time now, const Partition& partition);

  /// The quorum queue has a leader again. Channels must send their commands again unless it `is_the_same` process.
  void set_leader(Time now, Queue& queue, bool is_the_same);

  /// Whether any publish waits to cross a partition.
  [[nodiscard]] bool holds_publishes() const;

  /// The next time that a consumer timeout fires, or that x-expires deletes a queue that holds messages. Returns
  /// `never` if neither is due.
  [[nodiscard]] Time next_timeout() const;

 private:
  [[gnu::noinline]] void fail(Channel& channel, const AmqpError& error);
  void close(Connection& connection, const AmqpError* reason);
  std::vector<Connection*> close_channels_on(NodeId node);
  [[nodiscard]] bool shares_fate(const Queue& queue, NodeId node) const;
  void stop_queues(NodeId node, const std::function<std::optional<Position>(const Queue&)>& surviving);

  void drain_mailbox() {
    do {
      runtime_.mailbox.drain([this](const Runtime::Letter& letter) {
        if (!runtime_.is_divided || !held_.intercept(letter)) [[likely]] {
          letter.queue->receive(letter.command);
        }
      });
    } while (!runtime_.confirming.empty() && send_confirms());
  }
  /// Returns whether sending the confirms left anything in the mailbox.
  [[gnu::noinline]] bool send_confirms();

  Runtime runtime_;
  NodeId nodes_;
  NodeId stopped_nodes_ = 0;
  HeldCommands held_;
  std::map<std::string, VirtualHost> vhosts_;
  std::list<Connection> connections_;
  std::list<Channel> channels_;
  std::vector<Connection*> open_connections_;
};

}  // namespace brokersim::core
