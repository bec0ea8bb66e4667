#pragma once

#include "sim/output/json.hpp"
#include "sim/world/world.hpp"

namespace brokersim {

/// Says in `profile`, and in `notes`, which timing profile the run used and where it went beyond the fitted range.
void add_profile(Json& result, World& world);

}  // namespace brokersim
