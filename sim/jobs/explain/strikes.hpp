#pragma once

#include <vector>

#include "sim/world/world.hpp"

namespace brokersim {

/// The strikes of one fault within a stretch of time.
struct Encounter {
  const FaultSpec* spec;
  std::uint64_t count = 0;
  /// The first two strikes and the last.
  std::vector<Fault::Strike> strikes{};
};

/// The faults that were in force between two moments. A fault that was over before `from` is included, with its last
/// strike, if it can have brought about `cause`.
std::vector<Encounter> faults_between(const World& world, Time from, Time to, Cause cause);

}  // namespace brokersim
