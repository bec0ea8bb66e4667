#pragma once

#include "sim/formats/output/json.hpp"
#include "sim/world/world.hpp"

namespace brokersim {

/// The `nodes` and `edges` of every way that the publishers' messages can take as the topology now stands: by their
/// keys, as dead letters, through alternate exchanges, and as copies that handlers publish.
Json map_routes(World& world);

}  // namespace brokersim
