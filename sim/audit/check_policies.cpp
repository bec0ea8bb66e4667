#include <algorithm>

#include "sim/audit/finding.hpp"

namespace brokersim::audit {
namespace {

constexpr Rule shadowed{"policy-shadowed",
                        "Only one policy applies to an object; the keys of the others are not merged in.",
                        "Copy the missing keys into the policy that wins, or narrow a pattern."};
constexpr Rule skipped{"policy-skipped",
                       "One key that a type of queue does not support makes it ignore the whole policy.",
                       "Remove the key, or write one policy for each type of queue with apply-to."};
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
  [[nodiscard]] core::PolicyTarget target() const {
    return {name(), queue != nullptr ? std::optional(queue->type()) : std::nullopt};
  }
};

bool decides_fates(const std::string& key) {
  static const std::set<std::string> keys{"alternate-exchange", "delivery-limit", "expires",  "max-length",
                                          "max-length-bytes",   "message-ttl",    "overflow", "consumer-timeout"};
  return keys.contains(key) || key.starts_with("dead-letter-");
}

std::string label_of(const core::Policy& policy) {
  return (policy.is_operator_policy ? "operator/" : "") + policy.name;
}

class PolicyCheck {
 public:
  PolicyCheck(const Survey& survey, const std::vector<Subject>& subjects, const core::Policy& policy)
      : survey_(survey), subjects_(subjects), policy_(policy) {}

  void run(Findings& findings) {
    bool has_a_match = false;
    for (const Subject& subject : subjects_) {
      if (policy_.aims_at(subject.target())) {
        has_a_match = true;
        examine(subject);
      }
    }
    if (!has_a_match && !matches_anything_else()) {
      findings.push_back(report_unused());
    }
    for (auto& [name, harm] : harms_) {
      harm.finding.message += some_of(harm.subjects) + (harm.finding.rule == &tied ? " may lack " : " without ") +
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
    const bool is_queue = subject.queue != nullptr;
    const core::Table& arguments =
        is_queue ? subject.queue->declaration().arguments : subject.exchange->declaration().arguments;
    core::Table missing;
    core::Policy single = policy_;
    for (const auto& [key, value] : policy_.definition) {
      single.definition = {{key, value}};
      const bool suits = key.starts_with("federation-") || (key == "alternate-exchange") != is_queue;
      const core::Value* argument = core::find(arguments, is_queue ? "x-" + key : key);
      const core::Value* present = argument != nullptr ? argument : core::find(actual, key);
      const bool differs = present == nullptr || (counts_other_values && argument == nullptr && *present != value);
      if (suits && differs && single.unsupported_key(subject.target()) == nullptr) {
        missing[key] = value;
      }
    }
    return missing;
  }

  /// The end of a dead-letter or alternate chain is kept out of a general policy on purpose.
  [[nodiscard]] bool loses_its_safety_net(const Subject& subject, const core::Table& missing) const {
    return subject.queue != nullptr
               ? missing.contains("dead-letter-exchange") && survey_.dead_letters_for(*subject.queue).empty()
               : missing.contains("alternate-exchange") && !survey_.is_alternate(subject.name());
  }

  void examine(const Subject& subject) {
    const core::Policy* winner = survey_.vhost().policies().winner(subject.target(), policy_.is_operator_policy);
    if (winner == &policy_) {
      return;
    }
    const std::string* unsupported = policy_.unsupported_key(subject.target());
    const bool is_outranked = winner != nullptr && winner->priority > policy_.priority;
    const Rule& rule = is_outranked ? shadowed : (unsupported != nullptr ? skipped : tied);
    // A higher priority that sets the same key overrides it on purpose.
    const core::Table missing = missing_keys(subject, !is_outranked);
    if (missing.empty() && &rule == &tied && winner->definition != policy_.definition) {
      return examine_reversed_tie(subject, *winner);
    }
    if (missing.empty() || (is_outranked && unsupported != nullptr)) {
      return;
    }
    const bool matters =
        std::any_of(missing.begin(), missing.end(), [](const auto& entry) { return decides_fates(entry.first); });
    const bool is_severe = loses_its_safety_net(subject, missing) || (matters && &rule == &skipped);
    const std::string opening = &rule == &skipped ? "is skipped for its key '" + *unsupported + "', which leaves "
                                : is_outranked    ? "loses to '" + winner->name + "', which leaves "
                                                  : "ties with '" + winner->name + "', so ";
    Harm& harm = note(rule, is_severe ? Severity::high : (matters ? Severity::medium : Severity::low), opening, subject,
                      missing);
    add_experiments(harm.finding, subject, missing);
  }

  /// The simulator's pick has every key of this policy, but the real broker may pick this one.
  void examine_reversed_tie(const Subject& subject, const core::Policy& winner) {
    core::Table missing = winner.definition;
    std::erase_if(missing, [&](const auto& entry) {
      return policy_.definition.contains(entry.first) ||
             (!entry.first.starts_with("federation-") &&
              (entry.first == "alternate-exchange") != (subject.queue == nullptr));
    });
    if (missing.empty()) {
      return;
    }
    const bool matters =
        std::any_of(missing.begin(), missing.end(), [](const auto& entry) { return decides_fates(entry.first); });
    const Severity severity = matters ? Severity::medium : Severity::low;
    Harm& harm = note(tied, loses_its_safety_net(subject, missing) ? Severity::high : severity,
                      "ties with '" + winner.name + "', so ", subject, missing);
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

  /// Built-in exchanges and the queues of plugins have no findings, but a policy may be for them.
  [[nodiscard]] bool matches_anything_else() const {
    const auto& exchanges = survey_.vhost().exchanges();
    const auto& queues = survey_.vhost().all_queues();
    return std::any_of(exchanges.begin(), exchanges.end(),
                       [&](const auto& entry) {
                         return !entry.first.empty() && policy_.aims_at({entry.first, std::nullopt});
                       }) ||
           std::any_of(queues.begin(), queues.end(), [&](const auto& queue) {
             return survey_.written(*queue) != nullptr && policy_.aims_at({queue->name(), queue->type()});
           });
  }

  [[nodiscard]] Finding report_unused() const {
    const std::string& pattern = policy_.pattern.source();
    Finding finding{&unused, Severity::low, &survey_, label_of(policy_), "nothing in its scope matches " + pattern, {}};
    // The proof is on the object that the pattern comes nearest to naming.
    std::string stem = pattern;
    std::erase_if(stem, [](char letter) { return letter == '^' || letter == '\\'; });
    const auto likeness = [&](const Subject& subject) {
      return std::mismatch(stem.begin(), stem.end(), subject.name().begin(), subject.name().end()).first - stem.begin();
    };
    std::vector<Subject> nearest = subjects_;
    std::stable_sort(nearest.begin(), nearest.end(),
                     [&](const Subject& left, const Subject& right) { return likeness(left) > likeness(right); });
    for (auto subject = nearest.begin(); subject != nearest.end() && finding.experiments.empty(); ++subject) {
      add_experiments(finding, *subject, missing_keys(*subject, true));
    }
    return finding;
  }

  const Survey& survey_;
  const std::vector<Subject>& subjects_;
  const core::Policy& policy_;
  std::map<std::string, Harm> harms_;
};

}  // namespace

void check_policies(const Survey& survey, Findings& findings) {
  std::vector<Subject> subjects;
  for (const core::Queue* queue : survey.queues()) {
    subjects.push_back({.queue = queue});
  }
  for (const core::Exchange* exchange : survey.exchanges()) {
    subjects.push_back({.exchange = exchange});
  }
  for (const core::Policy& policy : survey.vhost().policies().all()) {
    PolicyCheck(survey, subjects, policy).run(findings);
  }
}

}  // namespace brokersim::audit
