#pragma once

#include <string>

#include "sim/jobs/explain/biography.hpp"
#include "sim/results/remedies/remedy.hpp"
#include "sim/world/world.hpp"

namespace brokersim {

/// The reason for a fate, and its remedy.
struct Standing {
  /// A clause, such as "it waits in 'orders', which has no consumer".
  std::string why;
  /// What would change the fate. Empty if nothing is wrong, or no setting is to blame.
  std::string remedy{};
  remedies::Patch patch{};
};

/// Unless the debt is processed, the world must have run to its end.
Standing standing_of(World& world, const Biography& life, const DebtFate& debt_fate);

}  // namespace brokersim
