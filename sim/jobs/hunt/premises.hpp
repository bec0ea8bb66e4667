#pragma once

#include "sim/scenario/scenario.hpp"
#include "sim/world/world.hpp"

namespace brokersim::hunt {

/// What a hunt goes by, which is not quite what was written.
struct Premises {
  /// With a time for each handler that had none.
  Source source;
  /// What that says, but without faults, with the expectations that hold without them, and with all the assumptions
  /// that a fault can bring into play.
  Scenario scenario;
  /// Each strike of its own faults, as a fault of its own.
  std::vector<FaultSpec> own_strikes{};
  /// What is wrong with it under its own faults.
  std::vector<std::string> own_causes{};
  std::vector<std::string> notes{};
};

/// Throws InputError.
Premises premises_of(const Source& source);

/// Runs the scenario with its own faults, if it has any, to learn their strikes and what they alone make true. Unless
/// `kinds` is empty, only strikes of those kinds are kept.
void try_own_faults(Premises& premises, const std::vector<FaultKind>& kinds, const Progress& beat);

}  // namespace brokersim::hunt
