#pragma once

#include <memory>
#include <mutex>

#include "sim/jobs/hunt/judge.hpp"
#include "sim/jobs/hunt/planner.hpp"
#include "sim/jobs/hunt/system.hpp"

namespace brokersim::hunt {

/// A trial as it was finally run, and what it showed.
struct Played {
  Trial trial;
  Verdict verdict;
  /// The trial's load or outages had to be cut, as the run took too many events.
  bool is_lightened = false;
  /// Breaches that the same load shows without any fault, though the scenario as it is written does not.
  std::vector<Breach> set_aside{};
};

/// A slice that is ready for faults: it has run without any, which tells its load and its moments of exposure.
class Stage : Pinned {
 public:
  struct Load {
    Counts counts;
    std::unique_ptr<Moments> moments;
    /// The cost of one run, in messages through a single queue.
    std::uint64_t cost = 0;
  };

  /// Runs the slice. `whole_calm` is the verdict on the whole system without faults; null if this is the whole system.
  Stage(const System& system, Slice slice, const Options& options, const Verdict* whole_calm, const Progress& beat);

  [[nodiscard]] const System& system() const { return system_; }
  [[nodiscard]] const Slice& slice() const { return slice_; }
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const Judge& judge() const { return judge_; }
  /// There is no planner if the run without faults ended in an internal error.
  [[nodiscard]] const std::optional<Planner>& planner() const { return planner_; }
  /// The run of the slice as it is written, without faults.
  [[nodiscard]] const Played& calm() const { return calm_; }
  [[nodiscard]] const std::set<std::string>& bystanders() const { return bystanders_; }

  /// The messages that fall due within `duration`.
  [[nodiscard]] const Load& full_load() const { return full_; }
  /// The first few messages of the full load.
  [[nodiscard]] const Load& brief_load() const { return brief_.moments ? brief_ : full_; }
  /// At least the full load, and more if the publishers would go on until `end`.
  [[nodiscard]] Counts load_until(Time end) const;
  /// The rate of all the slice's publishers together, in messages a second.
  [[nodiscard]] double rate() const;
  /// Whether `duration` ends the load of some publisher.
  [[nodiscard]] bool is_endless() const { return is_endless_; }

  /// Finds the brief load. If `is_thorough`, that load has most of the full load's kinds of gap, and the planner gets
  /// drills.
  void prepare(bool is_thorough, const Progress& beat);

  /// Gives the faults time to heal, and the run time to drain.
  [[nodiscard]] Played play(std::vector<FaultSpec> faults, Counts counts, const Progress& beat,
                            const Judge::Observer& observer = {}) const;
  /// Runs the faults with the load and the duration as they are written.
  [[nodiscard]] Played play_as_written(std::vector<FaultSpec> faults, const Progress& beat) const;

 private:
  struct Supply {
    double per_second;
    Time start;
    std::uint64_t most;
  };

  void learn(World& calm);
  [[nodiscard]] std::uint64_t cost_of(const Moments& moments) const;
  void set_aside_what_needs_no_fault(Played& played, const Progress& beat) const;

  const System& system_;
  Slice slice_;
  const Options& options_;
  Judge judge_;
  std::set<std::string> bystanders_;
  Played calm_;
  Load full_;
  Load brief_;
  std::map<std::string, Supply> supplies_;
  bool is_endless_ = false;
  std::optional<Planner> planner_;

  mutable std::mutex mutex_;
  /// The verdict on each load without faults, once one of its trials has had a breach.
  mutable std::map<Counts, Verdict> controls_;
};

}  // namespace brokersim::hunt
