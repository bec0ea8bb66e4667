#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "sim/engine/broker_timers.hpp"
#include "sim/world/cluster/interconnect.hpp"
#include "sim/world/cluster/replication.hpp"
#include "sim/world/cluster/restorer.hpp"
#include "sim/world/ledger/bookkeeper.hpp"
#include "sim/world/network/socket.hpp"
#include "sim/world/node/index_file.hpp"
#include "sim/world/node/resource_alarms.hpp"

namespace brokersim {

/// The machines that the broker runs on in a load run. It decides how long things take and which writes survive.
class Cluster final : private core::Host, private WriteAheadLog::Reader {
 public:
  /// Installs the topology, and opens its accounts in the ledger. Throws InputError.
  Cluster(Engine& engine, const Scenario& scenario, Ledger& ledger);

  [[nodiscard]] Engine& engine() const { return engine_; }
  [[nodiscard]] const Scenario& scenario() const { return scenario_; }
  core::Broker& broker() { return broker_; }
  [[nodiscard]] const core::Broker& broker() const { return broker_; }
  Processor& processor() { return processor_; }
  Accounts& accounts() { return accounts_; }
  [[nodiscard]] const Accounts& accounts() const { return accounts_; }
  [[nodiscard]] Ledger& ledger() const { return ledger_; }
  Bookkeeper& bookkeeper() { return bookkeeper_; }
  ResourceAlarms& alarms() { return resource_alarms_; }
  std::deque<Machine>& machines() { return machines_; }

  /// The first machine, from `preferred` on, of those that accept connections soonest.
  Machine& first_open_machine(core::NodeId preferred);
  /// `is_inside` is for a client that lives in the node.
  Socket& accept(Machine& machine, Socket::Owner& owner, core::VirtualHost& vhost, Time heartbeat, Dice dice,
                 bool is_inside = false);
  /// Nobody will use the socket again, and both of its ends are closed.
  void release(Socket& socket);
  /// Frees closed channels, and the sockets that were released, once they are enough to be worth the search.
  void forget_closed();
  /// The sockets whose broker end is still open.
  [[nodiscard]] const std::vector<Socket*>& open_sockets() const { return open_sockets_; }

  /// Makes a planned change, such as a new queue or binding, so a route that it removes is not owed. New queues start
  /// on `node`. `change` is called for two brokers, and must do the same to both. Throws core::AmqpError.
  void change_topology(const std::string& vhost, const std::function<void(core::VirtualHost&)>& change,
                       core::NodeId node = 0);
  /// The same for a step of the scenario. What a fault removes from then on comes back as the step has left it.
  void change_topology(const ChangeSpec& change, core::NodeId node);
  /// The scenario's topology, after the planned changes so far.
  [[nodiscard]] const Topology& planned_topology() const { return restorer_.topology(); }
  /// A node that can change the topology now, and that reaches the queue unless that is null.
  [[nodiscard]] std::optional<core::NodeId> node_for_operator(const core::Queue* queue) const;
  /// Gives the queues that a real program has declared, from the `known`th on, their accounts and their node.
  void adopt_queues(const core::VirtualHost& vhost, std::size_t known, core::NodeId node);
  void restore_exchange(core::VirtualHost& vhost, const std::string& name) { restorer_.restore_exchange(vhost, name); }
  /// Declares the queue again, with its bindings, if it is gone.
  void restore_queue(core::VirtualHost& vhost, const std::string& name, core::NodeId node);
  /// What a consumer's declarations do to a queue that exists. A binding that a fault removes by itself stands for one
  /// that the consumer does not declare.
  void rebind(core::VirtualHost& vhost, const std::string& queue) {
    broker_.administer(engine_.now(), [&] { restorer_.rebind(vhost, queue, scenario_.faults); });
  }
  /// The callback is called once, when a node has started or a queue has been declared again.
  void await_queues(Callback callback) { awaiting_queues_.push_back(callback); }
  /// The callback is called whenever a node may have begun to stop, or an alarm has ended.
  void watch(Callback callback) { watchers_.push_back(callback); }

  // What faults do to nodes, in outages.cpp.
  void stop(Machine& machine, FaultKind how, Time until);
  void freeze(Machine& machine, Time until);
  void split_off(const std::vector<Machine*>& machines, Time until);
  /// Whether a client that asks for the queue is refused, and not kept waiting.
  [[nodiscard]] bool is_stopped(const core::Queue& queue) const {
    return queue.is_down() && (!is_replicated() || machines_[queue.node()].stopped_by == FaultKind::broker_restart);
  }
  /// What keeps a queue from answering a channel on this node; empty if nothing does.
  [[nodiscard]] std::string ailment_of(const core::Queue& queue, core::NodeId from) const;

 private:
  [[gnu::flatten]] void send(core::Label connection, core::Label channel, const core::Frame& frame) override {
    sockets_[connection]->transmit(channel, frame);
  }
  void schedule(core::BrokerTimer& timer) override { broker_timers_.schedule(timer); }
  void write(core::Queue& queue, core::Position position, bool has_message) override;
  void unthrottle(core::Label connection) override { sockets_[connection]->unthrottle(); }
  [[nodiscard]] std::uint32_t unread_publishes(core::Label connection, core::Label channel) const override {
    return sockets_[connection]->unread_publishes(channel);
  }
  [[gnu::flatten]] void observe(const core::Observation& observation) override {
    resource_alarms_.observe(observation);
    bookkeeper_.observe(observation);
  }
  void stored(core::NodeId node, core::Queue& queue, std::uint64_t position) override;

  [[nodiscard]] bool is_replicated() const { return machines_.size() > 1; }
  Socket::Surroundings surroundings_with(const NetworkSpec& network, Time send_timeout);
  core::Broker& install_topology();
  void foreshadow_changes();
  void disconnect(Socket& socket, core::Connection& connection, Cause cause);
  [[gnu::noinline]] void write_log(core::Queue& queue, core::Position position, bool has_message);
  [[gnu::noinline]] void add_index(core::Queue& queue);
  void place(core::Queue& queue, core::NodeId node);
  void unblock_sockets();
  void announce_queues();
  [[gnu::noinline]] void tell_watchers();
  void take_down(Machine& machine, FaultKind how);
  void halt(Machine& machine);
  void start_nodes();
  void plan_clearing(Machine& machine) const;
  void clear_after_stopped_nodes();
  void give_up_transient_queues();
  void spread_partition();
  void review();

  // These are defined in hindrances.cpp.
  [[nodiscard]] std::optional<Hindrance> hindrance_to(const Errand& errand, const core::Connection& connection);
  [[nodiscard]] std::optional<Hindrance> hindrance_to_classic_queue(const core::Queue& queue, core::NodeId from) const;
  [[nodiscard]] std::optional<Hindrance> hindrance_to_quorum_queue(const core::Queue& queue, core::NodeId from,
                                                                   Errand::Kind kind) const;
  [[nodiscard]] std::optional<Hindrance> hindrance_to_metadata(core::NodeId from) const;
  [[nodiscard]] bool can_start(const Machine& machine) const;

  Engine& engine_;
  const Scenario& scenario_;
  Restorer restorer_;
  Processor processor_;
  core::Broker broker_;
  BrokerTimers broker_timers_;
  Ledger& ledger_;
  Accounts accounts_;
  Bookkeeper bookkeeper_;
  std::deque<Machine> machines_;
  Interconnect interconnect_;
  Replication replication_;
  /// By the id of the queue.
  std::vector<std::unique_ptr<IndexFile>> indexes_;
  std::vector<std::unique_ptr<Socket>> sockets_;
  std::vector<Socket*> open_sockets_;
  std::vector<core::Label> released_;
  std::vector<core::Label> spare_labels_;
  /// What the broker remembered after the last `forget_closed`.
  std::size_t remembered_ = 0;
  std::vector<Callback> awaiting_queues_;
  std::vector<Callback> watchers_;
  ResourceAlarms resource_alarms_;
  Socket::Surroundings surroundings_;
  Socket::Surroundings inner_surroundings_;
  std::uint32_t splits_ = 0;
  Deadline review_timer_;
};

}  // namespace brokersim
