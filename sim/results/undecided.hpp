#pragma once

#include "sim/results/objection.hpp"
#include "sim/results/result.hpp"

/// What the end of a run leaves open. Both functions take a world that has run.
namespace brokersim {

/// What the scenario asked for and the run never came to: a fault, or the rest of a recorded load.
Objections untested_in(const World& world);

/// If a fault still holds messages at the end, runs the scenario again until that fault is over and its backlog gone.
/// `harm` starts as the harm in `world`; later harm is added to it, and stuck messages that get free are taken out.
/// `detail` is the detail of `result`, and `met` are the paths of its passed checks.
void play_out(Objections& harm, World& world, const Json& result, Detail detail, const NamedPaths& met,
              const Progress& progress);

}  // namespace brokersim
