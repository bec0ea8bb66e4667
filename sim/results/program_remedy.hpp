#pragma once

#include <string>

#include "sim/world/world.hpp"

namespace brokersim {

/// What to change in the code of a real program; empty if no program is to blame for the loss.
std::string remedy_in_program(const World& world, const Ledger& ledger, Cause cause, const Totals::Casualties& example);

}  // namespace brokersim
