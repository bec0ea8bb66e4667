#pragma once

#include "sim/results/objection.hpp"
#include "sim/world/world.hpp"

namespace brokersim {

/// What a world that has run shows to have gone wrong: messages that came to harm, and clients that cannot go on.
Objections harm_in(World& world);

/// Whether this path in a result counts messages that came to harm.
bool counts_harm(const Path& path);

}  // namespace brokersim
