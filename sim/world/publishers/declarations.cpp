#include "sim/world/publishers/declarations.hpp"

namespace brokersim {

Declarations::Declarations(Cluster& cluster, const PublisherSpec& spec)
    : cluster_(cluster), vhost_(cluster.broker().vhost(spec.vhost)) {
  for (const MessageClass& message : spec.classes) {
    std::vector<std::size_t>& own = steps_by_class_.emplace_back();
    const auto add = [&](Step step) {
      own.push_back(steps_.size());
      steps_.push_back(std::move(step));
    };
    if (spec.declares && !message.exchange.empty()) {
      add(Exchange{message.exchange});
    }
    for (const std::string& queue : message.declared_queues) {
      add(Queue{queue});
      for (const Topology::Binding& binding : cluster.scenario().topology.bindings) {
        if (const core::method::Bind& bind = binding.declaration;
            binding.vhost == spec.vhost && !bind.to_exchange && bind.destination == queue) {
          add(&bind);
        }
      }
    }
  }
}

void Declarations::make(Socket& socket, core::Label channel, std::size_t step) const {
  const auto restore_exchange = [&](const std::string& name) {
    cluster_.broker().administer(cluster_.engine().now(), [&] { cluster_.restore_exchange(vhost_, name); });
  };
  if (const auto* exchange = std::get_if<Exchange>(&steps_[step])) {
    restore_exchange(exchange->name);
  } else if (const auto* queue = std::get_if<Queue>(&steps_[step])) {
    cluster_.restore_queue(vhost_, queue->name, socket.node());
    // This renews the lease of a classic queue.
    socket.set_up(channel, core::method::QueueDeclare{.queue = queue->name, .passive = true});
  } else {
    const core::method::Bind& bind = *std::get<const core::method::Bind*>(steps_[step]);
    restore_exchange(bind.source);
    // Binding again would change nothing, but would empty the caches of routes.
    const core::Exchange* source = vhost_.find_exchange(bind.source);
    if (source == nullptr ||
        !source->bindings().contains({bind.routing_key, bind.destination, false, bind.arguments})) {
      socket.set_up(channel, bind);
    }
  }
}

void Declarations::make_all(Socket& socket, core::Label channel) const {
  for (std::size_t step = 0; step < steps_.size(); ++step) {
    make(socket, channel, step);
  }
}

std::vector<Errand> Declarations::errands(std::size_t from, std::size_t to) const {
  std::vector<Errand> errands;
  for (std::size_t step = from; step < std::min(to, steps_.size()); ++step) {
    if (const auto* queue = std::get_if<Queue>(&steps_[step])) {
      errands.push_back({Errand::Kind::declare, queue->name});
    }
  }
  return errands;
}

}  // namespace brokersim
