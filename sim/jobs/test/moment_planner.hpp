#pragma once

#include <set>

#include "sim/formats/output/json.hpp"
#include "sim/jobs/hunt/options.hpp"
#include "sim/scenario/scenario.hpp"

namespace brokersim::test {

struct Schedule {
  /// A list of faults.
  DocumentNode faults{.kind = DocumentNode::Kind::list};
  /// Once one schedule of a family has a finding, the others are not worth their time.
  std::string family{};
  /// It is the first that strikes its event with its kind of fault.
  bool is_in_first_round = true;
};

/// Invents schedules whose faults strike at moments of the programs' traffic.
class MomentPlanner {
 public:
  /// `calm` is the result of a run without faults. With a `downtime` of 0, each fault is as short as it can be.
  MomentPlanner(const Scenario& scenario, const Json& calm, const hunt::Options& options, Time downtime);

  /// One fault each: early in the traffic, then at the first and the last event of each kind.
  [[nodiscard]] std::vector<Schedule> drills();
  /// Some faults at any moments, unlike any earlier schedule. Nothing once no new one turns up.
  std::optional<Schedule> draw();

 private:
  /// A kind of fault, and the events that it may be struck at.
  struct Aim {
    FaultKind kind;
    const ProgramSpec* program;
    WireEvent event;
    std::uint64_t total;
  };

  [[nodiscard]] Json fault_at(const Aim& aim, std::uint64_t count, Time downtime) const;

  const Scenario& scenario_;
  std::size_t most_faults_;
  Time downtime_;
  std::vector<Aim> aims_;
  std::set<std::string> planned_;
  std::uint64_t draws_ = 0;
};

/// The kinds that were asked for, or else the usual ones. Throws InputError for one that cannot be tried.
std::vector<FaultKind> kinds_to_try(const std::vector<FaultKind>& asked);

/// Whether a planned fault did not strike because its event did not come often enough.
bool moment_never_came(const Schedule& schedule, const Json& result);

}  // namespace brokersim::test
