#pragma once

#include "core/broker.hpp"
#include "sim/scenario/broker_spec.hpp"
#include "sim/scenario/idle_host.hpp"
#include "sim/scenario/route_probe.hpp"
#include "sim/scenario/traffic/readings.hpp"

namespace brokersim::traffic {

using probing::Probe;

/// A message that a publisher could send, and where the broker would put it.
struct Route {
  std::string vhost;
  Probe message;
  std::set<std::string> queues;
  /// How many of those queues would dead-letter it into nowhere.
  int dead_ends = 0;
  /// The broker itself sends messages to its exchange, so it is less likely that a client does.
  bool is_relay = false;
  double per_second = 0;
};

/// A topology in an idle broker, which is asked where messages go. The topology must outlive it.
class Router : Pinned {
 public:
  /// Throws InputError for what RabbitMQ would refuse.
  Router(const Topology& topology, const BrokerSpec& spec);

  [[nodiscard]] const Topology& topology() const { return topology_; }
  /// Null if there is no such queue.
  [[nodiscard]] const core::Queue* find_queue(const Address& queue) const;
  [[nodiscard]] Route route(const std::string& vhost, const Probe& message) const;
  /// One route for each way through the bindings of the exchanges that clients may publish to. `with_overlaps` adds
  /// the messages that take several ways at once.
  [[nodiscard]] std::vector<Route> routes(const std::string& vhost, bool with_overlaps) const;
  /// The queues that get a message that dies in this queue, whatever its routing key.
  [[nodiscard]] std::set<std::string> dead_letter_targets(const Address& queue) const;
  /// The shovel that consumes the queue, or null.
  [[nodiscard]] const ShovelSpec* shovel_of(const Address& queue) const;

 private:
  const Topology& topology_;
  IdleHost host_;
  core::Broker broker_;
  std::map<std::string, const core::VirtualHost*> vhosts_;
  /// By their queue.
  std::multimap<Address, const core::method::Bind*> bindings_;
};

}  // namespace brokersim::traffic
