#pragma once

#include "sim/results/objection.hpp"
#include "sim/world/world.hpp"

namespace brokersim {

/// The consumers of a world that has run that nothing leads to, or that finish nothing even without its faults.
/// A standby, or a consumer of dead letters when there are none, is idle by design and is not among them.
Objections idle_consumers_in(World& world, const Progress& progress);

}  // namespace brokersim
