#include "sim/world/ledger/intact_topology.hpp"

#include "sim/scenario/install.hpp"

namespace brokersim {

IntactTopology::IntactTopology(const Scenario& scenario, const core::Broker& broker) : scenario_(scenario) {
  for (const auto& [name, vhost] : broker.vhosts()) {
    versions_[&vhost] = vhost.topology_version();
  }
}

core::Broker& IntactTopology::broker() {
  if (!broker_) {
    broker_ = std::make_unique<core::Broker>(host_, scenario_.broker.limits());
    install(scenario_.topology, *broker_);
  }
  return *broker_;
}

core::Route IntactTopology::route_of(const core::Content& content, const core::VirtualHost& vhost,
                                     const core::Queue* store) {
  const core::VirtualHost& intact = broker().vhost(vhost.name());
  if (store == nullptr) {
    return intact.find_route(intact.find_exchange(content.exchange()), content);
  }
  const auto same = std::find_if(intact.all_queues().begin(), intact.all_queues().end(), [&](const auto& queue) {
    return intact.is_delay_store(*queue) && queue->name() == store->name();
  });
  return intact.route_from_store(**same, content);
}

}  // namespace brokersim
