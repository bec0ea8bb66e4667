#pragma once

#include <memory>

#include "core/broker.hpp"
#include "sim/scenario/idle_host.hpp"
#include "sim/scenario/scenario.hpp"

namespace brokersim {

/// Where messages would go had the topology changed only as planned.
class IntactTopology {
 public:
  /// The broker has the scenario's topology, and has not run.
  IntactTopology(const Scenario& scenario, const core::Broker& broker);

  /// Whether this route was found while nothing had changed.
  [[nodiscard]] bool has(const core::Route& route, const core::VirtualHost& vhost) const {
    const auto found = versions_.find(&vhost);
    return found == versions_.end() || route.topology_version == found->second;
  }
  /// `store` is the delayed-message exchange's that releases it, or null.
  core::Route route_of(const core::Content& content, const core::VirtualHost& vhost, const core::Queue* store);
  /// For making a planned change here too.
  core::Broker& broker();

 private:
  const Scenario& scenario_;
  std::map<const core::VirtualHost*, std::uint64_t> versions_;
  IdleHost host_;
  /// Made on first need, which most runs never have.
  std::unique_ptr<core::Broker> broker_;
};

}  // namespace brokersim
