#pragma once

#include "sim/jobs/hunt/limits.hpp"

namespace brokersim::hunt {

/// The schedules that one slice gets. Each schedule depends on its number alone.
class Search : Pinned {
 public:
  /// What the slice is. A variant is of the same kind as a busier path or junction, and differs a little in its load.
  enum class Role : std::uint8_t { path, variant, junction, whole };

  struct Plan {
    Role role;
    Slice slice;
    /// The queues whose limits the search has to reach.
    std::set<Account> limited;
    /// The indexes of the paths that the search stands for exactly, and of those that its variants stand for.
    std::vector<std::size_t> paths{};
    std::vector<std::size_t> alike_paths{};
    /// How many searches share the effort that is spent on junctions.
    std::size_t rivals = 1;
  };

  /// A schedule that has run.
  struct Outcome {
    Played played;
    /// Whether the schedule was sized to this very load, so that it says nothing of a variant's load.
    bool is_sized = false;
  };

  explicit Search(Plan plan) : plan_(std::move(plan)) {}

  /// Runs the slice without faults. `whole_calm` is as for a Stage.
  void rehearse(const System& system, const Options& options, const Verdict* whole_calm, const Progress& beat);
  /// Makes these faults the search's first schedule.
  void begin_with(std::vector<FaultSpec> faults) { own_faults_ = std::move(faults); }

  [[nodiscard]] const Plan& plan() const { return plan_; }
  /// Null until `rehearse` has been called.
  [[nodiscard]] const Stage* stage() const { return stage_.get(); }
  /// Whether the slice has messages, and faults to strike them with.
  [[nodiscard]] bool can_be_tested() const;
  /// Counts one schedule for the scenario's own faults, if there are any, and one for each limit.
  [[nodiscard]] std::uint64_t sized_schedules() const { return (own_faults_.empty() ? 0 : 1) + limits_.size(); }
  [[nodiscard]] std::uint64_t usual_budget() const;
  [[nodiscard]] const std::vector<Limit>& limits() const { return limits_; }
  /// There is one standing for each limit.
  [[nodiscard]] const std::vector<Limit::Standing>& standings() const { return standings_; }

  /// Threads may play different numbers at once.
  [[nodiscard]] Outcome play(std::uint64_t number, const Progress& beat);

 private:
  [[nodiscard]] bool is_thorough() const;
  [[nodiscard]] Played play_planned(std::uint64_t number, const Progress& beat) const;

  Plan plan_;
  std::unique_ptr<Stage> stage_;
  std::vector<FaultSpec> own_faults_;
  std::vector<Limit> limits_;
  std::vector<Limit::Standing> standings_;
};

/// The search of the whole system comes first, then a search for each distinct path and junction.
std::vector<Search::Plan> plan_searches(const System& system, const Source& source, const std::vector<Slice>& paths);

}  // namespace brokersim::hunt
