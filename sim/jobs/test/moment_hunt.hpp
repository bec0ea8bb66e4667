#pragma once

#include <atomic>

#include "sim/jobs/test/moment_planner.hpp"
#include "sim/jobs/test/test.hpp"
#include "sim/scenario/source.hpp"

namespace brokersim::test {

/// Runs real programs again and again, each time with faults at other moments of their traffic.
class MomentHunt : Pinned {
 public:
  /// `options` is a mapping as `hunt::read_options` takes it. Throws InputError.
  MomentHunt(const Source& source, const DocumentNode& options, guest::Interpreter python);

  /// Call this only once. If `progress` throws, what was found by then is kept.
  void run(const Progress& progress);
  /// What `test --hunt --json` prints.
  [[nodiscard]] Json describe() const;
  /// The scenario with the faults of a finding, for a file in any folder.
  [[nodiscard]] Source source_of(std::size_t finding) const;
  /// That of the first finding; see `Tested::output`.
  [[nodiscard]] std::string output() const { return findings_.empty() ? "" : findings_.front().attempt.first.output; }

 private:
  /// A schedule that fails is played again before it counts.
  struct Attempt {
    Tested first;
    bool was_repeated = false;
    bool is_exact = false;
  };

  struct Finding {
    Schedule schedule;
    Attempt attempt;
    std::uint64_t schedules = 1;
  };

  Tested play(const DocumentNode& faults, const Progress& progress);
  Attempt attempt(const Schedule& schedule, const Progress& progress);
  std::vector<Attempt> attempt_together(const std::vector<Schedule>& schedules,
                                        const std::function<void()>& while_waiting);
  void record(const Schedule& schedule, Attempt attempt);
  void search(const Progress& progress);
  void shrink(Finding& finding, const Progress& progress);
  [[nodiscard]] std::uint64_t judged() const;

  Source source_;
  guest::Interpreter python_;
  std::deque<guest::Nursery> nurseries_;
  Scenario scenario_;
  hunt::Options options_;
  Time downtime_;
  std::vector<Finding> findings_;
  std::set<std::string> broken_families_;
  std::vector<std::string> doubts_;
  std::map<std::string, std::uint64_t> tally_{{"passed", 0}, {"breached", 0}, {"undecided", 0}, {"dropped", 0}};
  std::atomic<std::uint64_t> runs_ = 0;
  std::map<std::string, std::uint64_t> by_kind_;
  Json calm_;
  bool is_complete_ = false;
};

/// What `MomentHunt::describe` gives, for a person.
std::string account_of_hunt(const Json& document);

}  // namespace brokersim::test
