#pragma once

#include "sim/results/objection.hpp"
#include "sim/world/world.hpp"

/// What a run says about memory, disk and their alarms.
namespace brokersim {

Json describe_alarms(World& world);
/// Null unless the scenario gives memory, disk or their limits.
Json describe_resources(World& world);

/// An alarm whose level is not known leaves a run undecided, if the run needs more than a small machine has.
Objections untested_alarms_in(World& world);

/// The peaks beside their limits, from a result; empty without them.
std::string resource_line(const Json& result);

}  // namespace brokersim
