#include "sim/jobs/audit/finding.hpp"
#include "sim/jobs/audit/listed_rules.hpp"

namespace brokersim::audit {
namespace {

constexpr Rule refused{"import-refused",
                       "An import stops at it, and leaves the topology half made or the node unable to start.",
                       "Correct the entry. Until then, the rest is audited without what is refused."};
constexpr Rule mirrored{"mirroring-removed",
                        "RabbitMQ 4 has no mirrored queues: each keeps one copy, and an import refuses the policy.",
                        "Move the messages to quorum queues, and take the ha- keys out of the policy."};

void check_mirroring(const Survey& survey, const core::Policy& policy, Findings& findings) {
  std::vector<std::string> names;
  for (const core::Queue* queue : survey.targets_of(policy).queues) {
    if (survey.vhost().policies().winner({queue->name(), queue->type()}, policy.is_operator_policy) == &policy) {
      names.push_back(queue->name());
    }
  }
  findings.push_back({&mirrored,
                      Severity::high,
                      &survey,
                      label_of(policy),
                      names.empty() ? "sets ha-mode" : "sets ha-mode, so " + some_of(names) + " will have no mirrors",
                      {}});
}

}  // namespace

ListedRules import_rules() {
  return {{&refused, "high", "An entry that [an import refuses](audit.md#what-an-import-refuses)."},
          {&mirrored, "high", "A policy with `ha-mode`, from RabbitMQ 4.0 on."}};
}

void check_import(const Survey& survey, Findings& findings) {
  // A queue and an exchange may share a name, and so an id.
  std::map<std::string, std::string> reasons;
  for (const Topology::Refusal& refusal : survey.topology().refusals) {
    if (refusal.vhost == survey.vhost().name()) {
      std::string& text = reasons[refusal.object];
      text += text.find(refusal.reason) != std::string::npos ? "" : (text.empty() ? "" : "; ") + refusal.reason;
    }
  }
  for (const auto& [object, reason] : reasons) {
    findings.push_back({&refused, Severity::high, &survey, object, reason, {}});
  }
  for (const core::Policy& policy : survey.vhost().policies().all()) {
    if (policy.definition.contains("ha-mode") && !survey.broker().limits().has_mirroring) {
      check_mirroring(survey, policy, findings);
    }
  }
}

}  // namespace brokersim::audit
