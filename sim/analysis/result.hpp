#pragma once

#include "sim/output/json.hpp"
#include "sim/world/world.hpp"

namespace brokersim {

inline constexpr int result_format_version = 1;

/// How much of a result to build: up to what became of the messages, up to the faults, or all. For a small run, all of
/// it costs as much as the simulation.
enum class Detail : std::uint8_t { fates, actors, all };

/// What `run --json` prints, without the verdict; docs/results.md describes it. A world that has not run gives zeros.
Json describe_world(World& world, Detail detail = Detail::all);

Json describe_unmodelled(const Topology& topology);

}  // namespace brokersim
