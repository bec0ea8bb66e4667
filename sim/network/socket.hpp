#pragma once

#include "core/broker.hpp"
#include "sim/engine/engine.hpp"
#include "sim/ledger/ledger.hpp"
#include "sim/network/link.hpp"
#include "sim/network/packets.hpp"

namespace brokersim {

class BrokerNode;

/// The client's end of a socket.
class Peer : Pinned {
 public:
  virtual ~Peer() = default;

  virtual void on_reply(const Reply& reply) = 0;
  /// A delivery or return will never arrive.
  virtual void on_undelivered(const Reply& reply) = 0;
  /// The buffer towards the broker was full and no longer is.
  virtual void on_room() {}
  /// `is_reset` if what had arrived and was not yet read is gone too.
  virtual void on_closed(bool is_reset) = 0;
  /// Before `on_closed`, if the broker closed the channel for an error.
  virtual void on_channel_error() {}
};

/// One connection with one channel, from its opening to its end. Each end learns of the other's end in its own time.
class Socket : Pinned {
 public:
  Socket(BrokerNode& node, Peer& peer, core::VirtualHost& vhost, core::Label label, Dice dice);

  // The client's end.
  [[nodiscard]] bool has_room() const { return !up_.is_full(); }
  void send(const Request& request);
  /// Frees the buffer of a reply that had a message.
  void mark_read(const Reply& reply);
  /// What it has sent still arrives, as when a process dies.
  void hang_up();
  /// Sends a method that is part of the handshake, and so takes no time of its own.
  template <typename Method>
  void set_up(const Method& method) {
    broker_.handle(engine_.now(), channel_, method);
  }

  // The broker's end.
  void transmit(const core::Frame& frame);
  void unthrottle();
  /// The broker stopped, and the client finds out after `delay`.
  void orphan(Time delay, bool is_clean);

  /// Both ends are told at once, and all that is between them is lost.
  void reset();

  [[nodiscard]] std::size_t unacked() const { return channel_.unacked(); }
  /// Publishes that the broker has not yet routed.
  void for_each_publish(const std::function<void(Ticket)>& visit) const;
  void for_each_reply(const std::function<void(const Reply&)>& visit) const;
  /// Deliveries from this queue cost what its type costs.
  void consume_from(const core::Queue& queue) { source_ = &queue; }

 private:
  /// RabbitMQ's credit from a connection's reader to its channel.
  static constexpr int initial_credit = 400;
  static constexpr int credit_batch = 200;

  void read_requests();
  void wake_reader();
  void carry_out(const Request& request);
  void spend_credit();
  void write_replies();
  void push_reply(Time departure, const Reply& reply);
  void close_broker_end(Cause cause);
  void close_client_end();
  void lose(const Reply& reply);

  BrokerNode& node_;
  Engine& engine_;
  core::Broker& broker_;
  Ledger& ledger_;
  Peer& peer_;
  core::Connection& connection_;
  core::Channel& channel_;
  const core::Queue* source_ = nullptr;

  Link<Request> up_;
  Link<Reply> down_;
  Timer up_timer_;
  Timer down_timer_;
  /// The first request has its place at the node's intake, and is done when the timer fires.
  bool is_taking_in_ = false;
  bool client_is_waiting_ = false;
  bool client_end_is_open_ = true;
  bool broker_end_is_open_ = true;
  Time answer_delay_ = 0;

  int credit_ = initial_credit;
  int credit_owed_ = 0;
  int credit_withheld_ = 0;
};

}  // namespace brokersim
