#pragma once

#include "sim/results/objection.hpp"
#include "sim/world/world.hpp"

namespace brokersim {

/// Objects to consumers that no route leads to, or that finish nothing even without the faults. The world must have
/// run. A standby, or a consumer of dead letters when there are none, is idle by design and is left out.
Objections idle_consumers_in(World& world, const Progress& progress);

}  // namespace brokersim
