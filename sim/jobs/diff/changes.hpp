#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/jobs/audit/experiment.hpp"

namespace brokersim::diff {

/// A kind of regression. Ids hold a rule's name, so the name must never change. docs/reference/diff.md lists the rules.
struct Rule {
  const char* name;
  const char* risk;
  /// Otherwise it follows from the topologies alone.
  bool is_from_runs = false;
};

/// Something that exists before and after the change.
template <typename T>
struct Both {
  T before;
  T after;

  [[nodiscard]] const T& on(bool is_after) const { return is_after ? after : before; }
};

/// Two scenarios that were run. The first passed, and the second did not.
struct Proof {
  Both<std::string> scenarios;
  /// The verdict's first objection to the second.
  std::string symptom;
};

/// Gives ways to show a regression, the most telling first, as they are on one side of the change.
using Planner = std::function<std::vector<audit::Experiment>(bool is_after)>;

struct Regression {
  const Rule* rule = nullptr;
  std::string vhost;
  std::string object;
  /// What tells apart the regressions of one rule and one object.
  std::string cause;
  std::string message;
  /// The place after the change that is to blame, if there is one.
  Location where{};
  Planner planner{};
  std::optional<Proof> proof{};
  std::string no_proof = "what it concerns is not simulated";
  bool accepted = false;

  [[nodiscard]] std::string id() const;
};

struct Changes {
  std::vector<Regression> regressions;
  /// What is merely different, or better.
  std::vector<std::string> differences;
  std::vector<std::string> undecided;
  std::vector<std::string> assumptions;
};

}  // namespace brokersim::diff
