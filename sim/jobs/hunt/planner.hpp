#pragma once

#include "sim/jobs/hunt/moments.hpp"
#include "sim/jobs/hunt/options.hpp"
#include "sim/world/world.hpp"

namespace brokersim::hunt {

/// The kinds of fault that heal and leave the topology alone.
std::vector<FaultKind> healing_kinds();

/// Invents the schedules of a search. Each schedule depends on its number alone, and not on what earlier ones showed.
class Planner {
 public:
  /// The targets and downtimes to choose from, for a kind of fault that has something to strike.
  struct FaultChoices {
    FaultKind kind;
    /// The choices of what to strike. Each has only the keys that name the target.
    std::vector<FaultSpec> aims;
    std::vector<Time> downtimes;
  };

  /// `calm` has run without faults, with `moments` as its trace. Only the named `consumers` are struck singly.
  Planner(World& calm, const Moments& moments, const std::vector<std::string>& consumers, const Options& options);

  /// Makes the first single faults systematic: each kind strikes each of its victims for the longest downtime, and each
  /// abrupt kind also strikes in each kind of gap.
  void add_drills(const Moments& moments);

  [[nodiscard]] const std::vector<FaultChoices>& all_choices() const { return fault_choices_; }
  /// Null if the kind has nothing to strike, or is not to be tried.
  [[nodiscard]] const FaultChoices* find(FaultKind kind) const;
  /// How many schedules it takes to get through the drills.
  [[nodiscard]] std::uint64_t schedules_for_drills() const { return (most_faults_ > 1 ? 2 : 1) * drills_.size(); }
  [[nodiscard]] bool is_longest_outage(std::uint64_t number) const;
  /// Gives the faults in the order in which they strike. `moments` are those of the load that they will meet.
  [[nodiscard]] std::vector<FaultSpec> schedule(std::uint64_t number, const Moments& moments) const;

 private:
  struct Drill {
    std::size_t choices;
    std::size_t aim;
    /// The kind of gap; none for the longest outage.
    std::optional<std::size_t> gap;
    std::optional<Direction> direction{};
    /// The time from the start of the gap; none for anywhere in the gap.
    std::optional<Time> offset{};
  };

  /// Null if that schedule is left to chance.
  [[nodiscard]] const Drill* drill_for(std::uint64_t number) const;
  [[nodiscard]] FaultSpec fault_for(const Drill& drill, const Moments& moments, Dice dice) const;
  [[nodiscard]] Time moment_after(const FaultSpec& earlier, Victim victim, const Moments& moments, Dice dice) const;

  std::vector<FaultChoices> fault_choices_;
  std::vector<Drill> drills_;
  std::size_t most_faults_;
  Time longest_;
  Time round_trip_;
  Dice dice_;
};

}  // namespace brokersim::hunt
