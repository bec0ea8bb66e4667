#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>

#include "core/channel/channel.hpp"
#include "core/virtual_host.hpp"

namespace brokersim::core {

/// One RabbitMQ node, as a state machine. Each entry takes the time, does all that follows from it at that moment,
/// and tells the Host. Step scripts and load runs both go through here.
class Broker : Pinned {
 public:
  explicit Broker(Host& host, const Limits& limits = {}) : runtime_(host, limits) {}

  /// Made on first use.
  VirtualHost& vhost(const std::string& name);
  [[nodiscard]] const std::map<std::string, VirtualHost>& vhosts() const { return vhosts_; }
  /// Deleted ones too.
  void for_each_queue(const std::function<void(Queue&)>& visit) const;

  /// Changes topology or policies from outside any connection, as an operator does.
  void administer(Time now, const std::function<void()>& change);

  Connection& connect(VirtualHost& vhost, Label label);
  Channel& open_channel(Time now, Connection& connection, Label label);
  /// The client closed it, or its socket broke.
  void disconnect(Time now, Connection& connection);
  void set_writable(Time now, Connection& connection, bool is_writable);

  /// A method from a client, on an open channel. An error closes the channel or its connection.
  template <typename Method>
  void handle(Time now, Channel& channel, const Method& method) {
    runtime_.now = now;
    try {
      channel.handle(method);
    } catch (const AmqpError& error) {
      fail(channel, error);
    }
    settle();
  }

  void ring(Time now, Alarm& alarm);
  void written(Time now, Queue& queue, Position position);
  static void secured(Queue& queue, Position position) { queue.secured(position); }

  /// A clean stop closes every connection and writes everything.
  void shut_down(Time now);
  /// `surviving` says how much of each queue's record is left.
  void crash(Time now, const std::function<Position(const Queue&)>& surviving);
  void start(Time now);

  /// The next moment at which mere waiting costs a message its place: a consumer timeout, or x-expires on a queue
  /// that holds any. `never` if there is none.
  [[nodiscard]] Time next_timeout() const;

 private:
  void fail(Channel& channel, const AmqpError& error);
  void close(Connection& connection, const AmqpError* reason);
  void close_all_channels(bool tell_queues);
  void stop_queues(const std::function<std::optional<Position>(const Queue&)>& surviving);

  void settle() {
    while (!runtime_.mailbox.empty() || !runtime_.confirming.empty()) {
      while (!runtime_.mailbox.empty()) {
        const Runtime::Letter letter = runtime_.mailbox.pop();
        letter.queue->receive(letter.command);
      }
      for (Channel* channel : runtime_.confirming) {
        channel->send_confirms();
      }
      runtime_.confirming.clear();
    }
  }

  Runtime runtime_;
  std::map<std::string, VirtualHost> vhosts_;
  std::deque<Connection> connections_;
  std::deque<Channel> channels_;
  std::vector<Connection*> open_connections_;
};

}  // namespace brokersim::core
