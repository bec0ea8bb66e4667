#pragma once

#include <memory>

#include "core/broker.hpp"
#include "sim/scenario/idle_host.hpp"
#include "sim/scenario/scenario.hpp"

namespace brokersim {

/// Where messages would go had the topology changed only as planned.
class IntactTopology {
 public:
  /// The broker must have the scenario's topology, and must not have run.
  IntactTopology(const Scenario& scenario, const core::Broker& broker);

  /// Whether the route was found before the vhost's topology changed.
  [[nodiscard]] bool has(const core::Route& route, const core::VirtualHost& vhost) const {
    const auto found = versions_.find(&vhost);
    return found == versions_.end() || route.topology_version == found->second;
  }
  /// `store` is the delayed-message exchange's store that releases the content, or null.
  core::Route route_of(const core::Content& content, const core::VirtualHost& vhost, const core::Queue* store);
  /// The broker with the intact topology. A planned change must be made to this broker too.
  core::Broker& broker();

 private:
  const Scenario& scenario_;
  std::map<const core::VirtualHost*, std::uint64_t> versions_;
  IdleHost host_;
  /// The broker is made on first use, since most runs never need it.
  std::unique_ptr<core::Broker> broker_;
};

}  // namespace brokersim
