#include <algorithm>
#include <array>

#include "sim/jobs/audit/finding.hpp"
#include "sim/jobs/audit/listed_rules.hpp"
#include "sim/jobs/audit/mending.hpp"

namespace brokersim::audit {
namespace {

constexpr Rule shadowed{"policy-shadowed",
                        "Only one policy applies to an object; the keys of the others are not merged in.",
                        "Copy the missing keys into the policy that wins, or narrow a pattern."};
constexpr Rule skipped{
    "policy-skipped", "One key that a type of queue does not support makes it ignore the whole policy.",
    "Remove the key, or write one policy for each type of queue with apply-to.", mending::restore_skipped_keys};
constexpr Rule tied{"policy-tie", "Policies of equal priority match one object, and the broker's pick is not stable.",
                    "Give them different priorities, or patterns that do not overlap."};
constexpr Rule unused{"policy-matches-nothing", "A policy has no effect on anything in this file.",
                      "Correct its pattern, apply-to or vhost, unless it is for objects that clients declare."};

/// Beyond a few, more ways to show one finding only cost memory.
constexpr std::size_t enough_experiments = 6;

/// A queue or an exchange.
struct Subject {
  const core::Queue* queue = nullptr;
  const core::Exchange* exchange = nullptr;

  [[nodiscard]] const std::string& name() const { return queue != nullptr ? queue->name() : exchange->name(); }
  [[nodiscard]] const core::Table& arguments() const {
    return queue != nullptr ? queue->declaration().arguments : exchange->declaration().arguments;
  }
  /// The argument that stands for a policy key, or null.
  [[nodiscard]] const core::Value* argument_for(const std::string& key) const {
    return core::find(arguments(), queue != nullptr ? "x-" + key : key);
  }
  [[nodiscard]] bool is_affected_by(const std::string& key) const {
    return key.starts_with("federation-") || (key == "alternate-exchange") == (queue == nullptr);
  }
  [[nodiscard]] core::PolicyTarget target() const {
    return queue != nullptr ? queue->vhost().policy_target(name(), queue->type())
                            : core::PolicyTarget{name(), std::nullopt};
  }
};

/// The queues and the exchanges, each in the order of their names.
using Subjects = std::array<std::vector<Subject>, 2>;

class PolicyCheck {
 public:
  PolicyCheck(const Survey& survey, const Subjects& subjects, const core::Policy& policy)
      : survey_(survey), subjects_(subjects), policy_(policy) {}

  void run(Findings& findings) {
    const Survey::Targets& targets = survey_.targets_of(policy_);
    for (const core::Queue* queue : targets.queues) {
      examine({.queue = queue});
    }
    for (const core::Exchange* exchange : targets.exchanges) {
      examine({.exchange = exchange});
    }
    if (!targets.has_any) {
      findings.push_back(report_unused());
    }
    for (auto& [name, harm] : harms_) {
      harm.finding.message += some_of(harm.subjects) +
                              (harm.finding.rule == &tied ? "; the pick decides " : " without its ") +
                              some_of({harm.keys.begin(), harm.keys.end()});
      findings.push_back(std::move(harm.finding));
    }
  }

 private:
  struct Harm {
    Finding finding;
    std::vector<std::string> subjects{};
    std::set<std::string> keys{};
  };

  /// The keys of the policy that would change something for the subject.
  [[nodiscard]] core::Table missing_keys(const Subject& subject, bool counts_other_values) const {
    const core::Table actual = survey_.vhost().policies().definition_for(subject.target());
    core::Table missing;
    core::Policy single = policy_;
    for (const auto& [key, value] : policy_.definition) {
      single.definition = {{key, value}};
      const core::Value* argument = subject.argument_for(key);
      const core::Value* applied = core::find(actual, key);
      // An argument beats a policy, except that of two limits the lower counts.
      const bool could_apply = argument == nullptr || (value.as<std::int64_t>() != nullptr && value < *argument);
      const bool is_absent = argument == nullptr && applied == nullptr;
      const bool differs =
          is_absent || (counts_other_values && could_apply && (applied == nullptr || *applied != value));
      if (subject.is_affected_by(key) && differs && single.unsupported_key(subject.target()) == nullptr) {
        missing[key] = value;
      }
    }
    return missing;
  }

  /// The end of a dead-letter or alternate chain is kept out of a general policy on purpose.
  [[nodiscard]] Severity severity_of_lacking(const Subject& subject, const core::Table& keys) const {
    const bool has_no_safety_net =
        subject.queue != nullptr
            ? keys.contains("dead-letter-exchange") && survey_.dead_letters_for(*subject.queue).empty()
            : keys.contains("alternate-exchange") && !survey_.is_alternate(subject.name());
    return has_no_safety_net ? Severity::high : severity_of_changing(keys);
  }

  void examine(const Subject& subject) {
    const core::Policy* winner = survey_.vhost().policies().winner(subject.target(), policy_.is_operator_policy);
    if (winner == &policy_) {
      return;
    }
    const std::string* unsupported = policy_.unsupported_key(subject.target());
    const bool is_outranked = winner != nullptr && winner->priority > policy_.priority;
    const Rule& rule = is_outranked ? shadowed : (unsupported != nullptr ? skipped : tied);
    // A policy of higher priority that sets the same key overrides this policy's value on purpose.
    const core::Table missing = missing_keys(subject, !is_outranked);
    if (missing.empty() && &rule == &tied && winner->definition != policy_.definition) {
      return examine_reversed_tie(subject, *winner);
    }
    if (missing.empty() || (is_outranked && unsupported != nullptr)) {
      return;
    }
    Severity severity =
        std::min(severity_of_changing(missing), severity_of_lacking(subject, missing_keys(subject, false)));
    if (&rule == &skipped && severity == Severity::medium) {
      severity = Severity::high;
    }
    const std::string opening = &rule == &skipped ? "is skipped for its key '" + *unsupported + "', which leaves "
                                : is_outranked    ? "loses to '" + winner->name + "', which leaves "
                                                  : "ties with '" + winner->name + "' on ";
    Harm& harm = note(rule, severity, opening, subject, missing);
    add_experiments(harm.finding, subject, missing);
  }

  /// The simulator's winner of the tie has every key of this policy, but a real broker may pick this policy.
  void examine_reversed_tie(const Subject& subject, const core::Policy& winner) {
    core::Table missing = winner.definition;
    std::erase_if(missing, [&](const auto& entry) {
      return policy_.definition.contains(entry.first) || !subject.is_affected_by(entry.first) ||
             subject.argument_for(entry.first) != nullptr;
    });
    if (missing.empty()) {
      return;
    }
    Harm& harm =
        note(tied, severity_of_lacking(subject, missing), "ties with '" + winner.name + "' on ", subject, missing);
    if (subject.queue != nullptr && missing.contains("dead-letter-exchange")) {
      Experiment plan = publish_to(*subject.queue).reject_in(*subject.queue).expect_loss("rejected");
      plan.favoured_policy = &policy_;
      harm.finding.experiments.push_back(plan.tell("'" + policy_.name + "' is made to win here, as it may."));
    }
  }

  Harm& note(const Rule& rule, Severity severity, const std::string& opening, const Subject& subject,
             const core::Table& missing) {
    Harm& harm =
        harms_.try_emplace(rule.name, Harm{{&rule, severity, &survey_, label_of(policy_), opening, {}}}).first->second;
    harm.finding.severity = std::min(harm.finding.severity, severity);
    harm.subjects.push_back(subject.name());
    for (const auto& entry : missing) {
      harm.keys.insert(entry.first);
    }
    return harm;
  }

  void add_experiments(Finding& finding, const Subject& subject, const core::Table& missing) const {
    if (finding.experiments.size() >= enough_experiments) {
      return;
    }
    for (Experiment& plan : subject.queue != nullptr ? show_missing(survey_, *subject.queue, missing)
                                                     : show_missing(*subject.exchange, missing)) {
      plan.other_policies.push_back(&policy_);
      finding.experiments.push_back(std::move(plan));
    }
  }

  [[nodiscard]] Finding report_unused() const {
    const std::string& pattern = policy_.pattern.source();
    Finding finding{&unused,           severity_of_changing(policy_.definition),  &survey_,
                    label_of(policy_), "nothing in its scope matches " + pattern, {}};
    // The proof is on the object that the pattern comes nearest to naming.
    std::string stem = pattern;
    std::erase_if(stem, [](char letter) { return letter == '^' || letter == '\\'; });
    for (std::size_t length = stem.size() + 1; length-- > 0 && finding.experiments.empty();) {
      for (const std::vector<Subject>& subjects : subjects_) {
        try_some(subjects, stem.substr(0, length), finding);
      }
    }
    return finding;
  }

  void try_some(const std::vector<Subject>& subjects, const std::string& prefix, Finding& finding) const {
    constexpr std::ptrdiff_t most_tries = 8;
    const auto first = std::partition_point(subjects.begin(), subjects.end(),
                                            [&](const Subject& subject) { return subject.name() < prefix; });
    const auto end = first + std::min(most_tries, subjects.end() - first);
    for (auto each = first; each != end && each->name().starts_with(prefix) && finding.experiments.empty(); ++each) {
      add_experiments(finding, *each, missing_keys(*each, true));
    }
  }

  const Survey& survey_;
  const Subjects& subjects_;
  const core::Policy& policy_;
  std::map<std::string, Harm> harms_;
};

}  // namespace

ListedRules policy_rules() {
  return {{&skipped, "high; low if no lost key affects messages",
           "A policy that matches a queue, and has a key that the type of the queue does not support."},
          {&shadowed, "high if a dead-letter or alternate exchange is lost, else medium or low",
           "Keys of a policy that one of higher priority hides and does not set itself."},
          {&tied, "as for `policy-shadowed`", "Different policies of equal priority on one object."},
          {&unused, "medium; low if no key affects messages", "A policy that matches nothing in the file."}};
}

void check_policies(const Survey& survey, Findings& findings) {
  Subjects subjects;
  for (const core::Queue* queue : survey.queues()) {
    subjects.front().push_back({.queue = queue});
  }
  for (const core::Exchange* exchange : survey.exchanges()) {
    subjects.back().push_back({.exchange = exchange});
  }
  for (const core::Policy& policy : survey.vhost().policies().all()) {
    PolicyCheck(survey, subjects, policy).run(findings);
  }
}

}  // namespace brokersim::audit
