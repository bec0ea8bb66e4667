#pragma once

#include <string>
#include <vector>

#include "sim/world/world.hpp"

namespace brokersim {

/// Sentences about what a run did not test or could not know, so that a clean result is not trusted too far.
std::vector<std::string> notes_on(World& world);

}  // namespace brokersim
