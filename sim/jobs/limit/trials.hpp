#pragma once

#include <map>
#include <nlohmann/json.hpp>

#include "sim/jobs/limit/dial.hpp"
#include "sim/jobs/limit/steady_load.hpp"
#include "sim/jobs/sweep/standing.hpp"

namespace brokersim::limit {

/// What is known of one value.
struct Trial {
  struct Run {  // NOLINT(bugprone-exception-escape): the JSON library allocates while it destroys.
    Sample sample;
    /// The parts of the result that an answer may quote.
    Json details;
    /// The work of the run and of its verdict, in events.
    double work = 0;
  };

  std::optional<SteadyLoad> load;
  /// By the index of the seed.
  std::map<std::size_t, Run> runs;
  /// The standing on the seeds so far. A value that has no run and no overload passes so far.
  Status status = Status::pass;
  /// The worst problem, unless the value passes.
  std::optional<Problem> problem;
  /// The duration, if the runs were made longer than written so that a fault could end in them.
  std::optional<Time> lengthened_to;

  [[nodiscard]] bool is_overloaded() const { return load && !load->overload.empty(); }
};

/// Judges values of a dial as a sweep does its cells, and keeps what it has found. The number of threads changes
/// nothing in that.
class Trials {
 public:
  /// A value that `may_be_heavy` is run however many messages that takes.
  Trials(const Source& source, Dial dial, std::size_t seeds, bool may_be_heavy);

  [[nodiscard]] const Dial& dial() const { return dial_; }
  [[nodiscard]] const Scenario& as_written() const { return as_written_; }
  [[nodiscard]] std::size_t seeds() const { return seeds_; }
  [[nodiscard]] const std::map<Rung, Trial>& all() const { return trials_; }

  /// `seed` counts from the scenario's own. Throws InputError.
  [[nodiscard]] Scenario scenario_at(Rung rung, std::size_t seed) const;
  /// Why the scenario cannot be tried with this value; empty if it can.
  [[nodiscard]] std::string obstacle_to(Rung rung) const;

  /// Only measures the steady load of the values that are new.
  void measure(const std::vector<Rung>& rungs);
  /// Also runs each value on these seeds in turn, unless it is overloaded. If it is to `stop_early`, a value's first
  /// failing seed is its last.
  void run(const std::vector<Rung>& rungs, const std::vector<std::size_t>& seeds, bool stop_early = true);
  /// Drops all that is known of a value.
  void forget(Rung rung) { trials_.erase(rung); }
  /// Runs a value on the first seed for twice its duration. Gives the worst problem, if the run fails.
  [[nodiscard]] std::optional<Problem> problem_in_longer_run(Rung rung) const;

  /// Call this before any of the work. It takes 0 for all cores.
  void work_with(std::size_t jobs, Progress progress);

 private:
  [[nodiscard]] std::optional<Time> duration_needed(const Scenario& scenario) const;
  /// `is_first` means that the value has no other run yet.
  [[nodiscard]] Trial::Run run_one(Rung rung, Scenario scenario, bool is_first, const Progress& beat) const;
  void judge(Trial& trial) const;

  Dial dial_;
  Scenario as_written_;
  std::size_t seeds_;
  bool may_be_heavy_;
  bool has_functions_;
  std::size_t threads_ = 1;
  Progress progress_;
  std::map<Rung, Trial> trials_;
};

}  // namespace brokersim::limit
