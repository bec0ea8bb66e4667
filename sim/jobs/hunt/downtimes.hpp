#pragma once

#include <vector>

#include "sim/world/world.hpp"

namespace brokersim::hunt {

/// A round time that is well beyond `limit`.
Time well_beyond(Time limit);

/// How long a fault of this kind should last, in order: a few usual lengths, and one just beyond each timeout, TTL and
/// retry budget that it can exhaust in this world. None is longer than `longest`.
std::vector<Time> downtimes_for(FaultKind kind, World& world, Time longest);

}  // namespace brokersim::hunt
