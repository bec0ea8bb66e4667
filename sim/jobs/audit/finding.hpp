#pragma once

#include <string>
#include <vector>

#include "sim/jobs/audit/experiment.hpp"
#include "sim/jobs/audit/rule.hpp"
#include "sim/results/remedies/remedy.hpp"

namespace brokersim::audit {

struct Finding {
  const Rule* rule = nullptr;
  Severity severity{};
  const Survey* survey = nullptr;
  std::string object;
  std::string message;
  /// Ways to show the finding, the most telling first. There are none if the simulator cannot show an effect.
  std::vector<Experiment> experiments{};

  /// In a move: the argument, property or policy behind the finding, if one object can have several of a rule.
  std::string cause{};
  /// A fix for this cause, in place of the rule's.
  std::string advice{};
  /// The move fails on this. Otherwise the finding is a silent change.
  bool blocks = false;

  bool accepted = false;
  /// After proving, one of these is set: the proof's file name, or the reason why there is no proof.
  std::string proof{};
  std::string no_proof{};
  /// The proof's file was there already, with the user's changes, and has been left alone.
  bool proof_is_edited = false;

  [[nodiscard]] const std::string& vhost() const { return survey->vhost().name(); }
  /// It is made when it is asked for, and has no patch if the rule has no `mend`.
  [[nodiscard]] remedies::Remedy remedy() const;
  /// The words of that remedy and of the rule, in sentences.
  [[nodiscard]] std::string fix(const remedies::Remedy& made) const;
  [[nodiscard]] std::string fix() const { return fix(remedy()); }
  /// `rule:vhost:object`, as one word. A cause follows the object after a slash.
  [[nodiscard]] std::string id() const;
};

std::string id_of(const std::string& rule, const std::string& vhost, const std::string& object,
                  const std::string& cause);

using Findings = std::vector<Finding>;

/// Each check adds what it finds in one virtual host.
void check_queues(const Survey& survey, Findings& findings);
void check_dead_letters(const Survey& survey, Findings& findings);
void check_cycles(const Survey& survey, Findings& findings);
void check_exchanges(const Survey& survey, Findings& findings);
void check_policies(const Survey& survey, Findings& findings);
void check_later_queues(const Survey& survey, Findings& findings);
void check_spelling(const Survey& survey, Findings& findings);
void check_import(const Survey& survey, Findings& findings);
/// This checks all virtual hosts at once, since a shovel can lead from one to another.
void check_shovels(const IdleBroker& broker, Findings& findings);

/// Runs all checks on all virtual hosts. The findings are sorted by severity, rule, vhost and object, and point into
/// the broker.
Findings find_risks(const IdleBroker& broker);

/// Whether a finding that is not accepted has this severity or a worse one.
bool reaches(const Findings& findings, Severity severity);
/// The severity is medium if any of the keys decides what becomes of messages, and else low.
Severity severity_of_changing(const core::Table& definition);
/// Whether an argument or a policy sets this key, so that its value is no default.
bool is_set(const core::Queue& queue, const std::string& policy_key);
/// A name that the pattern matches, made from the letters of its first alternative; or nothing.
std::optional<std::string> name_for(const Pattern& pattern);
/// The name that a finding about this policy has as its object.
std::string label_of(const core::Policy& policy);
/// Gives a list such as `'a', 'b', 'c' and 4 more`.
std::string some_of(const std::vector<std::string>& names);

}  // namespace brokersim::audit
