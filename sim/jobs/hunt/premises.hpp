#pragma once

#include "sim/scenario/scenario.hpp"
#include "sim/world/world.hpp"

namespace brokersim::hunt {

/// The scenario that a hunt works from, which differs a little from what was written.
struct Premises {
  /// The written source, with a time for each handler that had none.
  Source source;
  /// The scenario of `source`, but without faults, with the expectations that hold without them, and with all the
  /// assumptions that a fault can bring into play.
  Scenario scenario;
  /// Each strike of the written scenario's faults, as a separate fault.
  std::vector<FaultSpec> own_strikes{};
  /// The causes of the breaches that the written scenario has under its own faults.
  std::vector<std::string> own_causes{};
  std::vector<std::string> notes{};
};

/// Throws InputError.
Premises premises_of(const Source& source);

/// Runs the scenario with its own faults, if it has any, to learn their strikes and what they alone make true. Unless
/// `kinds` is empty, only strikes of those kinds are kept.
void try_own_faults(Premises& premises, const std::vector<FaultKind>& kinds, const Progress& beat);

}  // namespace brokersim::hunt
