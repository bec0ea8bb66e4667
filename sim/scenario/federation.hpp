#pragma once

#include "sim/scenario/topology.hpp"

namespace brokersim {

/// Whether a policy with this definition federates the objects that it applies to.
bool federates(const core::Table& definition);

/// An upstream may be this broker itself, whatever its host name. So the messages that its links would take from this
/// topology's exchanges and queues leave the simulation. Returns whether the links would take anything.
bool add_federation_links(Topology& topology, const std::string& vhost, const std::string& name,
                          const DocumentNode& upstream);

}  // namespace brokersim
