#pragma once

#include "sim/scenario/topology.hpp"

namespace brokersim {

/// Lists what the simulation leaves out, and marks the queues through which messages leave the simulation.
void find_unmodelled(Topology& topology, const std::vector<DocumentNode>& parameters);

}  // namespace brokersim
