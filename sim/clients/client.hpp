#pragma once

#include "sim/node/broker_node.hpp"

namespace brokersim {

/// What a fault caught, in messages.
struct Exposure {
  /// Sent by a publisher, and not yet routed or not yet confirmed.
  std::uint64_t publishes = 0;
  /// Held by queues and not delivered.
  std::uint64_t queued = 0;
  /// Delivered, and not yet handled or not yet settled.
  std::uint64_t deliveries = 0;
};

/// An application with one connection, which it opens again whenever it is lost.
class Client : public Peer {
 public:
  [[nodiscard]] const std::string& name() const { return spec_.name; }
  [[nodiscard]] bool has_started() const { return connections_ > 0; }
  [[nodiscard]] bool is_connected() const { return socket_ != nullptr; }

  /// It cannot connect again for `downtime`.
  void reset_connection(Time downtime);
  virtual void add_exposure(Exposure& exposure) const = 0;

 protected:
  Client(BrokerNode& node, const ClientSpec& spec);

  [[nodiscard]] Time now() const { return engine_.now(); }
  [[nodiscard]] Time start_time() const { return start_time_; }

  virtual void on_connected() = 0;
  virtual void on_disconnected(bool is_reset) = 0;

  /// Closes the connection from this end, and stays away for `downtime`. It does not call `on_disconnected`.
  void hang_up(Time downtime);

  BrokerNode& node_;
  Engine& engine_;
  Ledger& ledger_;
  core::VirtualHost& vhost_;
  Dice dice_;
  /// Null while it is not connected.
  Socket* socket_ = nullptr;

 private:
  void on_closed(bool is_reset) final;
  void reconnect();
  void connect();

  const ClientSpec& spec_;
  Time start_time_;
  Time away_until_ = 0;
  std::uint64_t connections_ = 0;
  Timer connect_timer_;
};

}  // namespace brokersim
