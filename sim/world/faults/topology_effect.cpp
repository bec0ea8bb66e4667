#include "sim/world/faults/topology_effect.hpp"

namespace brokersim {

TopologyEffect::TopologyEffect(Deployment& deployment, const FaultSpec& spec, Action action)
    : cluster_(deployment.cluster),
      spec_(spec),
      action_(action),
      heal_timer_(cluster_.engine(), Callback::to<&TopologyEffect::heal>(this)) {
  if (action == Action::add_bindings) {
    set_bindings(false);
  }
}

template <typename Visit>
void TopologyEffect::for_each_queue(Visit visit) {
  for (const Topology::Queue& queue : cluster_.planned_topology().queues) {
    if (spec_.aims_at(qualified_name(queue.vhost, queue.declaration.queue))) {
      visit(cluster_.broker().vhost(queue.vhost), queue.declaration.queue);
    }
  }
}

template <typename Visit>
void TopologyEffect::for_each_exchange(Visit visit) {
  for (const Topology::Exchange& exchange : cluster_.planned_topology().exchanges) {
    if (spec_.aims_at(qualified_name(exchange.vhost, exchange.declaration.exchange))) {
      cluster_.broker().administer(cluster_.engine().now(), [&] {
        visit(cluster_.broker().vhost(exchange.vhost), exchange.declaration.exchange);
      });
    }
  }
}

bool TopologyEffect::takes(const Topology::Binding& binding) const {
  const core::method::Bind& bind = binding.declaration;
  const auto aims_at = [&](const std::string& name) { return spec_.aims_at(qualified_name(binding.vhost, name)); };
  switch (action_) {
    case Action::delete_queues: return !bind.to_exchange && aims_at(bind.destination);
    // Nobody but a shovel knows the binding of its own queue, and it binds only when it starts.
    case Action::delete_exchanges:
      return !binding.is_inferred && (aims_at(bind.source) || (bind.to_exchange && aims_at(bind.destination)));
    case Action::remove_bindings:
    case Action::add_bindings: break;
  }
  return spec_.aims_at(binding);
}

void TopologyEffect::set_bindings(bool exist) {
  const Topology& topology = cluster_.planned_topology();
  for (const Topology::Binding& binding : topology.bindings) {
    core::VirtualHost& vhost = cluster_.broker().vhost(binding.vhost);
    core::method::Bind bind = binding.declaration;
    bind.unbind = !exist;
    if (!takes(binding) || (!bind.to_exchange && vhost.find_queue(bind.destination) == nullptr)) {
      continue;
    }
    cluster_.broker().administer(cluster_.engine().now(), [&] {
      if (exist) {
        cluster_.restore_exchange(vhost, bind.source);
        cluster_.restore_exchange(vhost, bind.to_exchange ? bind.destination : "");
      }
      vhost.bind(bind);
    });
  }
}

void TopologyEffect::strike(Time until, Dice /*dice*/, Exposure& caught) {
  switch (action_) {
    case Action::delete_queues:
      expose(until, caught);
      delete_queues(caught);
      break;
    case Action::delete_exchanges:
      expose(until, caught);
      delete_exchanges();
      break;
    case Action::remove_bindings:
      expose(until, caught);
      set_bindings(false);
      break;
    case Action::add_bindings:
      caught.publishes += cluster_.ledger().totals().produced;
      set_bindings(true);
      break;
  }
}

void TopologyEffect::expose(Time until, Exposure& caught) {
  heal_timer_.set(heal_timer_.is_set() ? std::max(heal_timer_.due(), until) : until);
  for (Socket* socket : cluster_.open_sockets()) {
    socket->count_traffic(until, caught);
  }
}

// The scenario's objects go first, in its order. Then come those that real programs have declared.
void TopologyEffect::delete_queues(Exposure& caught) {
  const auto remove = [&](core::VirtualHost& vhost, const std::string& name) {
    if (core::Queue* queue = vhost.find_queue(name)) {
      caught.queued += queue->ready();
      caught.deliveries += queue->unacked();
      cluster_.broker().administer(cluster_.engine().now(), [&] { vhost.delete_queue(*queue); });
    }
  };
  for_each_queue(remove);
  cluster_.broker().for_each_queue([&](const core::Queue& queue) {
    if (spec_.aims_at(qualified_name(queue.vhost().name(), queue.name()))) {
      remove(queue.vhost(), queue.name());
    }
  });
}

void TopologyEffect::delete_exchanges() {
  for_each_exchange([](core::VirtualHost& vhost, const std::string& name) { vhost.delete_exchange(name); });
  for (const auto& [vhost_name, vhost] : cluster_.broker().vhosts()) {
    core::VirtualHost& live = cluster_.broker().vhost(vhost_name);
    std::vector<std::string> names;
    for (const auto& [name, exchange] : vhost.exchanges()) {
      if (!name.empty() && !name.starts_with("amq.") && spec_.aims_at(qualified_name(vhost_name, name))) {
        names.push_back(name);
      }
    }
    for (const std::string& name : names) {
      cluster_.broker().administer(cluster_.engine().now(), [&] { live.delete_exchange(name); });
    }
  }
}

void TopologyEffect::heal() {
  switch (action_) {
    case Action::delete_queues:
    case Action::delete_exchanges: restore_objects(); break;
    case Action::remove_bindings:
    case Action::add_bindings: set_bindings(true); break;
  }
}

// A client may have declared the object again meanwhile, without its bindings.
void TopologyEffect::restore_objects() {
  const std::deque<Machine>& machines = cluster_.machines();
  const auto running =
      std::find_if(machines.begin(), machines.end(), [](const Machine& machine) { return machine.is_up; });
  if (running == machines.end()) {
    cluster_.await_queues(Callback::to<&TopologyEffect::heal>(this));
    return;
  }
  if (action_ == Action::delete_queues) {
    for_each_queue(
        [&](core::VirtualHost& vhost, const std::string& name) { cluster_.restore_queue(vhost, name, running->id); });
  } else {
    for_each_exchange(
        [&](core::VirtualHost& vhost, const std::string& name) { cluster_.restore_exchange(vhost, name); });
  }
  set_bindings(true);
}

}  // namespace brokersim
