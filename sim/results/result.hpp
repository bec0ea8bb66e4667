#pragma once

#include <functional>

#include "sim/formats/output/json.hpp"
#include "sim/world/world.hpp"

namespace brokersim {

/// How much of a result to build: what became of the messages; also the faults and the clients' speeds; also all about
/// clients and queues; or all. For a small run, all of it costs as much as the simulation.
enum class Detail : std::uint8_t { fates, speeds, actors, all };

/// What `run --json` prints, without the verdict; docs/reference/results.md describes it. A world that has not run
/// gives zeros.
Json describe_world(World& world, Detail detail = Detail::all);

/// The least detail, from `least` up, in which `read` finds what it looks for. `read` throws InputError when it does
/// not, and the error is passed on if even the whole result will not do.
Detail detail_needed(World& world, Detail least, const std::function<void(Json)>& read);

Json describe_unmodelled(const Topology& topology);

}  // namespace brokersim
