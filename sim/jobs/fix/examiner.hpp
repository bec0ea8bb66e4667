#pragma once

#include <memory>
#include <nlohmann/json.hpp>

#include "sim/jobs/audit/audited_file.hpp"
#include "sim/jobs/audit/rule.hpp"
#include "sim/jobs/hunt/options.hpp"
#include "sim/results/remedies/remedy.hpp"
#include "sim/world/world.hpp"

namespace brokersim::fix {

struct Problem {
  /// A kind of objection, a hunt's cause, or the id of an audit's finding.
  std::string id;
  std::string text;
  /// What would help, in words; may be empty.
  std::string advice{};
};

/// How one version of a system does in its checks. They end at the first that fails.
// NOLINTNEXTLINE(bugprone-exception-escape): the JSON library allocates as it destroys a value.
struct Standing {
  /// The worst comes first. There are none if the system passes.
  std::vector<Problem> problems;
  /// Consumers whose every call fails, if all their messages are parked. No setting can do more for those.
  std::vector<Problem> hopeless;
  /// What the remedies of the problems would set.
  remedies::Patch offered;
  std::size_t checks_passed = 0;
  /// The messages that were lost or failed in the check that failed, or else its findings.
  std::uint64_t harm = 0;
  /// Stuck messages are the lesser evil, since they are still there.
  std::uint64_t stuck = 0;
  /// What need not fail a check, and is still worth a setting: parked messages, or findings of medium severity.
  std::uint64_t drawbacks = 0;
  /// The parked messages in each queue, on the scenario's own seed.
  std::map<std::string, std::uint64_t> parked;
  /// What the report shows before and after.
  Json figures;
  /// Sentences on what the checks rest on.
  std::vector<std::string> assumptions;

  [[nodiscard]] bool passes() const { return problems.empty(); }
  [[nodiscard]] bool is_better_than(const Standing& other) const;
};

/// Judges the versions of one system.
class Examiner : Pinned {
 public:
  /// A `quick` examination may end at the first sign of harm, and so need not find all problems.
  enum class Depth : std::uint8_t { quick, thorough };

  virtual ~Examiner() = default;

  /// Throws InputError if the source is not valid.
  [[nodiscard]] virtual Scenario read(const Source& source) const = 0;
  virtual Standing examine(const Source& source, Depth depth, const Progress& progress) = 0;
};

/// Runs a scenario on so many seeds, and then hunts if there are options for that.
std::unique_ptr<Examiner> examiner_of_runs(std::size_t seeds, std::optional<hunt::Options> hunt);
/// Audits the changes to an export. Findings count from `least` up, unless the baseline lists them.
std::unique_ptr<Examiner> examiner_of_export(audit::AuditedFile file, audit::Severity least,
                                             std::filesystem::path baseline);

}  // namespace brokersim::fix
