#pragma once

#include "sim/jobs/hunt/options.hpp"
#include "sim/jobs/test/test.hpp"
#include "sim/scenario/source.hpp"

namespace brokersim::test {

/// Runs real programs again and again, each time with one fault at another moment of their traffic.
class MomentHunt : Pinned {
 public:
  /// `options` is a mapping as `hunt::read_options` takes it. Throws InputError.
  MomentHunt(const Source& source, const DocumentNode& options);

  /// Call this only once. If `progress` throws, what was found by then is kept.
  void run(const Progress& progress);
  /// What `test --hunt --json` prints.
  [[nodiscard]] Json describe() const;
  /// The scenario with the faults of a finding, for a file in any folder.
  [[nodiscard]] Source source_of(std::size_t finding) const;
  /// That of the first finding; see `Tested::output`.
  [[nodiscard]] std::string output() const { return findings_.empty() ? "" : findings_.front().tested.output; }

 private:
  struct Schedule {
    /// A list of faults.
    DocumentNode faults;
    /// Once one schedule of a family has a finding, the others are not worth their time.
    std::string family{};
  };

  struct Finding {
    Schedule schedule;
    Tested tested;
    std::uint64_t schedules = 1;
  };

  /// A schedule that fails is played again, since real time gives no two runs alike.
  struct Attempt {
    Tested first;
    bool was_repeated = false;
    std::uint64_t runs = 1;
  };

  [[nodiscard]] std::vector<Schedule> plan(const Json& calm) const;
  [[nodiscard]] Attempt attempt(const Schedule& schedule, const Progress& progress) const;
  std::vector<Attempt> attempt_together(const std::vector<Schedule>& schedules,
                                        const std::function<void()>& while_waiting) const;
  void record(const Schedule& schedule, Attempt attempt);

  Source source_;
  Scenario scenario_;
  hunt::Options options_;
  Time downtime_;
  std::vector<Finding> findings_;
  std::set<std::string> broken_families_;
  std::vector<std::string> doubts_;
  std::map<std::string, std::uint64_t> tally_{
      {"passed", 0}, {"breached", 0}, {"undecided", 0}, {"dropped", 0}, {"runs", 0}};
  std::map<std::string, std::uint64_t> by_kind_;
  Json calm_;
  bool is_complete_ = false;
};

/// What `MomentHunt::describe` gives, for a person.
std::string account_of_hunt(const Json& document);

}  // namespace brokersim::test
