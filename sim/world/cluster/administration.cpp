// The part of the cluster that an operator's planned changes act on.

#include "sim/scenario/topology_change.hpp"
#include "sim/world/cluster/cluster.hpp"

namespace brokersim {

// What is declared and deleted at once leaves an account, and a deleted queue that a consumer can wait on.
void Cluster::foreshadow_changes() {
  for (const ChangeSpec& change : scenario_.changes) {
    core::VirtualHost& vhost = broker_.vhost(change.vhost);
    if (change.kind == ChangeSpec::Kind::declare_exchange && vhost.find_exchange(change.name) == nullptr) {
      vhost.declare_exchange(change.exchange.declaration);
      vhost.delete_exchange(change.name);
    } else if (change.kind == ChangeSpec::Kind::declare_queue && vhost.find_queue(change.name) == nullptr) {
      try {
        vhost.delete_queue(vhost.declare_queue(change.queue.declaration));
      } catch (const core::AmqpError&) {
        vhost.delete_queue(vhost.declare_queue({.queue = change.name, .durable = true}));
      }
    }
  }
}

void Cluster::change_topology(const std::string& vhost, const std::function<void(core::VirtualHost&)>& change,
                              core::NodeId node) {
  core::VirtualHost& live = broker_.vhost(vhost);
  const std::size_t known = live.all_queues().size();
  broker_.administer(engine_.now(), [&] {
    change(live);
    adopt_queues(live, known, node);
  });
  core::Broker& intact = bookkeeper_.intact_topology().broker();
  try {
    intact.administer(0, [&] { change(intact.vhost(vhost)); });
  } catch (const core::AmqpError&) {  // NOLINT(bugprone-empty-catch)
    // The change rests on what a fault or a client did, so it alters nothing that messages are owed.
  }
  review();
  announce_queues();
}

void Cluster::change_topology(const ChangeSpec& change, core::NodeId node) {
  for (const auto& [queue, leader] : scenario_.broker.leaders) {
    if (queue == qualified_name(change.vhost, change.name) && machines_[BrokerSpec::node_called(leader)].is_up) {
      node = BrokerSpec::node_called(leader);
    }
  }
  change_topology(
      change.vhost, [&](core::VirtualHost& vhost) { carry_out(change, vhost, broker_.limits()); }, node);
  restorer_.follow(change);
}

std::optional<core::NodeId> Cluster::node_for_operator(const core::Queue* queue) const {
  for (const Machine& machine : machines_) {
    const bool reaches_queue = queue == nullptr || ailment_of(*queue, machine.id).empty();
    if (machine.is_up && machine.open_at() <= engine_.now() && machine.stops_at == never &&
        !hindrance_to_metadata(machine.id) && reaches_queue) {
      return machine.id;
    }
  }
  return std::nullopt;
}

}  // namespace brokersim
