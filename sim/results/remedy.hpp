#pragma once

#include <string>

#include "sim/world/world.hpp"

namespace brokersim {

/// The setting of this scenario that would have saved the example message.
std::string remedy_for(const World& world, const Ledger& ledger, Fate fate, Cause cause,
                       const Totals::Casualties& example);

/// What would end the loop of a message of this kind in this queue.
std::string remedy_for_loop(const World& world, std::uint32_t kind, Account account);

}  // namespace brokersim
