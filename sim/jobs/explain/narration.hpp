#pragma once

#include "sim/formats/output/json.hpp"
#include "sim/jobs/explain/biography.hpp"
#include "sim/world/world.hpp"

namespace brokersim {

/// Adds `lanes`, `steps`, `faults` and `queues_left_out` to the story of a message whose life has ended.
void add_steps(Json& story, World& world, const Biography& life);

/// Why a message came to a consumer once more, as a clause.
std::string_view reason_for(Repeat repeat);

}  // namespace brokersim
