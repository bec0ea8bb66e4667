#pragma once

#include "sim/scenario/topology.hpp"

namespace brokersim {

/// Whether this definition of a policy federates what it applies to.
bool federates(const core::Table& definition);

/// An upstream may be this broker itself, whatever its host name. So whatever its links would take from the exchanges
/// and queues of this topology leaves the simulation. Says whether they would take anything.
bool add_federation_links(Topology& topology, const std::string& vhost, const std::string& name,
                          const DocumentNode& upstream);

}  // namespace brokersim
