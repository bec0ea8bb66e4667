#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "sim/hunt/judge.hpp"
#include "sim/hunt/options.hpp"
#include "sim/hunt/planner.hpp"

namespace brokersim::hunt {

struct Finding {
  Breach breach;
  Trial trial;
  /// The number of the schedule that `trial` came from, and how many showed this breach.
  std::uint64_t schedule = 0;
  std::uint64_t occurrences = 0;
  bool is_shrunk = false;
  /// Those that the scenario for it has.
  std::vector<Expectation> expectations;
};

/// How the schedules ended. Each counts once.
struct Tally {
  std::uint64_t passed = 0;
  std::uint64_t breached = 0;
  std::uint64_t undecided = 0;
  /// Of those that passed.
  std::uint64_t met_nothing = 0;
  std::map<FaultKind, std::uint64_t> by_kind;
  std::map<FaultKind, Time> longest_by_kind;
  std::optional<std::pair<std::uint64_t, Trial>> first_undecided;
};

/// A search for faults that break a scenario's `expect`. Its result is the same at any number of threads.
class Hunt : Pinned {
 public:
  /// Throws InputError.
  Hunt(Source source, Options options);

  /// Once. If `progress` throws, what was found by then stays.
  void run(const Progress& progress);

  /// The gravest first, and among equals the smallest.
  [[nodiscard]] std::vector<Finding> findings() const;
  [[nodiscard]] Source source_of(const Finding& finding) const;
  /// What `hunt --json` prints.
  [[nodiscard]] Json describe() const;

 private:
  void rehearse(const Progress& beat);
  void set_aside_what_needs_its_faults(const Verdict& as_written, const Progress& beat);
  [[nodiscard]] Verdict play(Trial& trial, const Progress& beat) const;
  [[nodiscard]] Trial trial_of(std::vector<FaultSpec> faults) const;
  void record(std::uint64_t schedule, const Trial& trial, const Verdict& verdict);
  void search(const Progress& progress);
  void shrink_all(const Progress& progress);

  Source source_;
  Options options_;
  Scenario written_;
  /// Without its faults, and with the expectations that the hunt goes by.
  Scenario base_;
  Judge judge_;
  Trial calm_;
  Moments moments_;
  std::optional<Planner> planner_;
  std::vector<FaultSpec> own_strikes_;
  std::vector<Breach> own_breaches_;
  std::vector<std::string> notes_;
  std::uint64_t budget_ = 0;
  bool is_complete_ = false;

  std::mutex mutex_;
  Tally tally_;
  std::map<std::pair<Breach::Kind, std::string>, Finding> findings_;
};

}  // namespace brokersim::hunt
