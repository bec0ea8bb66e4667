#pragma once

#include "sim/world/world.hpp"

namespace brokersim {

/// Notes how often the shovel failed, and whether it deleted itself.
void note_shovel(const Consumer& consumer, std::vector<std::string>& notes);

/// The setting of a shovel that would have prevented the loss; empty if no shovel is to blame.
std::string remedy_in_shovel(const World& world, const Ledger& ledger, Cause cause, const Totals::Casualties& example);

}  // namespace brokersim
