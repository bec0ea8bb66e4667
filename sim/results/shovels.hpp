#pragma once

#include "sim/world/world.hpp"

namespace brokersim {

/// Notes how often the shovel failed, and whether it deleted itself.
void note_shovel(const Consumer& consumer, std::vector<std::string>& notes);

}  // namespace brokersim
