#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "core/broker.hpp"
#include "sim/scenario/broker_spec.hpp"
#include "sim/scenario/idle_host.hpp"
#include "sim/scenario/route_probe.hpp"
#include "sim/scenario/topology.hpp"

namespace brokersim::audit {

using probing::Probe;
using probing::probe_for;
using probing::probes_for;
using probing::stray_probe_for;

using Queues = std::vector<const core::Queue*>;

/// A kind of message that can get into a queue.
struct Arrival {
  const core::Queue* queue = nullptr;
  Probe probe;
  /// The message came through a further exchange, or as a dead letter.
  bool is_relayed = false;
  /// The arrivals that the message becomes when this queue dead-letters it.
  std::vector<std::size_t> next{};
};

/// What can go where in one virtual host. Every route and setting is the broker's own answer.
/// Everything is in the order of names, so that nothing depends on the order in a file.
class Survey : Pinned {
 public:
  /// What a policy's pattern and scope match, whether or not it wins.
  struct Targets {
    Queues queues;
    std::vector<const core::Exchange*> exchanges;
    /// This also counts built-in exchanges and the queues of plugins.
    bool has_any = false;
  };

  Survey(const Topology& topology, const BrokerSpec& broker, core::VirtualHost& vhost);

  [[nodiscard]] const Topology& topology() const { return topology_; }
  [[nodiscard]] const BrokerSpec& broker() const { return broker_; }
  [[nodiscard]] const core::VirtualHost& vhost() const { return vhost_; }
  /// The user's own queues and exchanges, without what is built in or what federation and shovels make for themselves.
  [[nodiscard]] const Queues& queues() const { return queues_; }
  [[nodiscard]] const std::vector<const core::Exchange*>& exchanges() const { return exchanges_; }
  /// The queue as the file declares it. Null for the stand-in of an exchange, a shovel or an exclusive queue.
  [[nodiscard]] const Topology::Queue* written(const core::Queue& queue) const;
  [[nodiscard]] bool is_modelled(const core::Queue& queue) const;
  [[nodiscard]] const Targets& targets_of(const core::Policy& policy) const { return targets_.at(&policy); }

  [[nodiscard]] Queues route(const Probe& probe) const;
  /// Where `queue`, which has a dead-letter exchange, sends this message when it dies.
  [[nodiscard]] Queues dead_letter_route(const core::Queue& queue, const Probe& probe) const;
  /// The exchange, and all that its bindings and alternates lead to.
  [[nodiscard]] const std::vector<const core::Exchange*>& downstream(const core::Exchange& exchange) const;
  /// Whether no message at all can get from the exchange to a queue.
  [[nodiscard]] bool leads_nowhere(const core::Exchange& exchange) const;

  [[nodiscard]] const std::deque<Arrival>& arrivals() const { return arrivals_; }
  /// Each queue in `queues()` has at least one arrival.
  [[nodiscard]] std::vector<const Arrival*> arrivals_at(const core::Queue& queue) const;
  /// The arrivals at any queue that are dead-lettered into this queue.
  [[nodiscard]] std::vector<const Arrival*> dead_letters_for(const core::Queue& queue) const;
  /// Whether the broker itself sends messages to the exchange: dead letters, or what other exchanges pass on.
  [[nodiscard]] bool is_relay(const std::string& exchange) const { return relays_.contains(exchange); }
  [[nodiscard]] bool is_alternate(const std::string& exchange) const { return alternates_.contains(exchange); }

 private:
  void find_targets();
  void find_relays();
  void publish_probes();
  void follow_dead_letters();
  std::size_t arrive(const core::Queue& queue, const Probe& probe, bool is_relayed);
  [[nodiscard]] Queues route(const core::Content& content) const;

  const Topology& topology_;
  const BrokerSpec& broker_;
  core::VirtualHost& vhost_;
  std::map<std::string, const Topology::Queue*> written_;
  Queues queues_;
  std::vector<const core::Exchange*> exchanges_;
  std::map<const core::Policy*, Targets> targets_;
  mutable std::map<const core::Exchange*, std::vector<const core::Exchange*>> downstreams_;
  std::set<std::string> relays_;
  std::set<std::string> alternates_;
  std::deque<Arrival> arrivals_;
  std::map<std::tuple<std::uint32_t, std::string, core::Table>, std::size_t> known_arrivals_;
  std::map<const core::Queue*, std::vector<const Arrival*>> by_queue_;
  std::map<const core::Queue*, std::vector<const Arrival*>> by_dead_letter_target_;
};

/// The message as `queue` publishes it to its dead-letter exchange, which it must have.
Probe dead_letter_of(const core::Queue& queue, Probe probe);

/// A topology in a broker whose clock never moves, with a survey of each virtual host. The constructor's arguments must
/// outlive the broker.
class IdleBroker : Pinned {
 public:
  /// Throws InputError for what RabbitMQ would refuse.
  IdleBroker(const Topology& topology, const BrokerSpec& spec);

  [[nodiscard]] const std::deque<Survey>& surveys() const { return surveys_; }

 private:
  IdleHost host_;
  core::Broker broker_;
  std::deque<Survey> surveys_;
};

}  // namespace brokersim::audit
