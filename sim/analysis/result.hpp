#pragma once

#include "sim/output/json.hpp"
#include "sim/world/world.hpp"

namespace brokersim {

inline constexpr int result_format_version = 1;

/// What `run --json` prints, without the verdict; docs/results.md describes it. A world that has not run gives zeros.
Json describe_world(World& world);

Json describe_unmodelled(const Topology& topology);

}  // namespace brokersim
