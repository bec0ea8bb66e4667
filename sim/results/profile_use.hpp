#pragma once

#include "sim/formats/output/json.hpp"
#include "sim/world/world.hpp"

namespace brokersim {

/// Says in `profile`, and in `notes`, which timing profile the run used and where it went beyond the fitted range.
void add_profile(Json& result, World& world);

/// Where the timing comes from, and the ways in which a run is `outside` the range that it was fitted on.
std::string timing_note(const Profile& profile, const std::vector<std::string>& outside = {});

}  // namespace brokersim
