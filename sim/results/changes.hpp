#pragma once

#include "sim/results/objection.hpp"
#include "sim/world/world.hpp"

/// What a result says of the planned changes.
namespace brokersim {

Json describe_changes(const World& world);
/// The steps that the broker refused, and the first one that the run was too short for.
Objections objections_to_changes(const World& world);
void note_changes(World& world, std::vector<std::string>& notes);

/// The latest step up to `time` that brings about this cause in this queue; null if there is none.
const Change* step_behind(const World& world, Cause cause, Account account, Time time);

}  // namespace brokersim
