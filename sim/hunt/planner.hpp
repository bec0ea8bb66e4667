#pragma once

#include "sim/hunt/moments.hpp"
#include "sim/world/world.hpp"

namespace brokersim::hunt {

/// Those that heal and leave the topology alone.
std::vector<FaultKind> healing_kinds();

/// Invents the schedules of a hunt. Each depends on its number alone, and not on what earlier ones showed.
class Planner {
 public:
  /// A kind of fault that has something to strike.
  struct Weapon {
    FaultKind kind;
    /// The choices of whom to strike. Each has only the keys that say so.
    std::vector<FaultSpec> aims;
    std::vector<Time> downtimes;
  };

  /// `calm` has run without faults, into `moments`, which must outlive the planner.
  Planner(World& calm, const Moments& moments, const std::vector<FaultKind>& kinds, std::size_t most_faults,
          Time longest);

  [[nodiscard]] const std::vector<Weapon>& weapons() const { return weapons_; }
  /// In the order in which they strike.
  [[nodiscard]] std::vector<FaultSpec> schedule(std::uint64_t number) const;

 private:
  [[nodiscard]] Time exposed_moment(Victim victim, Dice dice) const;
  [[nodiscard]] Time moment_after(const FaultSpec& earlier, Victim victim, Dice dice) const;

  const Moments& moments_;
  std::vector<Weapon> weapons_;
  std::size_t most_faults_;
  Time length_;
  Time round_trip_;
  Dice dice_;
};

}  // namespace brokersim::hunt
