#include "sim/world/cluster/restorer.hpp"

#include "sim/scenario/topology_change.hpp"

namespace brokersim {

void Restorer::follow(const ChangeSpec& change) {
  if (!changed_) {
    changed_ = scenario_.topology;
  }
  is_indexed_ = false;
  exchanges_.clear();
  queues_.clear();
  bindings_by_queue_.clear();
  carry_out(change, *changed_);
}

void Restorer::index() {
  if (std::exchange(is_indexed_, true)) {
    return;
  }
  index(topology());
  if (changed_) {
    index(scenario_.topology);
  }
  for (const ChangeSpec& change : scenario_.changes) {
    if (change.kind == ChangeSpec::Kind::declare_exchange) {
      exchanges_.emplace(Key(change.vhost, change.name), &change.exchange);
    } else if (change.kind == ChangeSpec::Kind::declare_queue) {
      queues_.emplace(Key(change.vhost, change.name), &change.queue);
    }
  }
}

void Restorer::index(const Topology& topology) {
  for (const Topology::Binding& binding : topology.bindings) {
    if (const Key queue(binding.vhost, binding.declaration.destination);
        !binding.declaration.to_exchange && !queues_.contains(queue)) {
      bindings_by_queue_.emplace(queue, &binding.declaration);
    }
  }
  for (const Topology::Exchange& exchange : topology.exchanges) {
    exchanges_.emplace(Key(exchange.vhost, exchange.declaration.exchange), &exchange);
  }
  for (const Topology::Queue& queue : topology.queues) {
    queues_.emplace(Key(queue.vhost, queue.declaration.queue), &queue);
  }
}

void Restorer::restore_exchange(core::VirtualHost& vhost, const std::string& name) {
  if (vhost.find_exchange(name) != nullptr) {
    return;
  }
  index();
  if (const auto found = exchanges_.find({vhost.name(), name}); found != exchanges_.end()) {
    vhost.declare_exchange(found->second->declaration);
  }
}

core::Queue& Restorer::restore_queue(core::VirtualHost& vhost, const std::string& name) {
  index();
  const Topology::Queue& spec = *queues_.at({vhost.name(), name});
  core::Queue& queue = vhost.declare_queue(spec.declaration, spec.is_modelled);
  for (auto [binding, end] = bindings_by_queue_.equal_range({vhost.name(), name}); binding != end; ++binding) {
    restore_exchange(vhost, binding->second->source);
    vhost.bind(*binding->second);
  }
  return queue;
}

void Restorer::rebind(core::VirtualHost& vhost, const std::string& queue, const std::vector<FaultSpec>& faults) {
  for (const FaultSpec& fault : faults) {
    if (fault.kind != FaultKind::exchange_deleted) {
      continue;
    }
    index();
    for (auto [binding, end] = bindings_by_queue_.equal_range({vhost.name(), queue}); binding != end; ++binding) {
      if (fault.aims_at(qualified_name(vhost.name(), binding->second->source))) {
        restore_exchange(vhost, binding->second->source);
        vhost.bind(*binding->second);
      }
    }
  }
}

bool Restorer::has_bindings(const core::VirtualHost& vhost, const std::string& queue) {
  index();
  return bindings_by_queue_.contains({vhost.name(), queue});
}

}  // namespace brokersim
