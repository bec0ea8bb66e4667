// What the new queue type or version refuses, or no longer has.

#include <fmt/format.h>

#include <algorithm>

#include "core/routing/exchange.hpp"
#include "sim/jobs/audit/listed_rules.hpp"
#include "sim/jobs/audit/move.hpp"

namespace brokersim::audit {
namespace {

constexpr Rule argument_refused{"argument-refused", "The broker refuses to declare the queue with this argument.",
                                "Declare it without the argument."};
constexpr Rule property_refused{"property-refused", "The broker refuses to declare the queue with this property.",
                                "Declare it as durable and without auto-delete, or leave it classic. x-expires "
                                "removes a queue that nobody uses."};
constexpr Rule version_too_old{"version-too-old", "This version lacks what the move needs.",
                               "Upgrade first. `--to quorum,4.2` shows both steps."};
constexpr Rule mirroring_gone{"mirroring-removed", "RabbitMQ 4 has no mirrored queues, and an import refuses ha- keys.",
                              "Move the queues that need replicas to quorum queues before the upgrade. Then take the "
                              "ha- keys out of the policy, or delete it if it has no others."};
constexpr Rule plugin_gone{"plugin-removed", "The delayed-message plugin cannot run on 4.3, which has no Mnesia.",
                           "Delay with a queue that has x-message-ttl and a dead-letter exchange, and let the "
                           "exchange's waiting messages be delivered before the upgrade."};
constexpr Rule foreign_plugin{"plugin-not-bundled", "The exchange needs a plugin that does not come with RabbitMQ.",
                              "Install a build of the plugin for the new version, if there is one."};
constexpr Rule deduplication_ends{"deduplication-ends", "The deduplication plugin works only on classic queues.",
                                  "Deduplicate at an exchange or in the consumer, or leave the queue classic."};
constexpr Rule later_queues_skip{"policy-classic-only",
                                 "A policy for queues that clients declare will pass them by once they are quorum.",
                                 "Add a policy for quorum_queues with the keys that they support."};

std::string remedy_for_priorities(core::QuorumPriorities priorities) {
  switch (priorities) {
    case core::QuorumPriorities::ignored: return "Quorum queues ignore priorities before 4.0; use a queue for each.";
    case core::QuorumPriorities::two_levels:
      return "A quorum queue has two levels, up to 4 and above, and serves them 1 to 2. For a strict order, use a "
             "queue for each priority, or 4.3.";
    default: return "A quorum queue always has the priorities 0 to 31, and a message without one has 4.";
  }
}

/// Empty if the rule's own fix says all.
std::string remedy_for(const std::string& cause, const MovedQueue& queue, const core::BrokerConfig& limits) {
  const std::string drop = "Declare it without the argument. ";
  if (cause == "x-max-priority" && queue.after->type() == core::QueueType::quorum) {
    return drop + remedy_for_priorities(limits.quorum_priorities);
  }
  if (cause == "x-queue-mode" && queue.changes_type()) {
    return drop + "The new type keeps its messages on disk anyway.";
  }
  if (cause == "x-queue-master-locator") {
    return "Use x-queue-leader-locator instead, with client-local or balanced.";
  }
  if (cause == "exclusive") {
    return "Leave it classic: it lives only as long as its connection, so replicas would not help.";
  }
  if (cause == "non-durable" && queue.after->type() == core::QueueType::classic) {
    return "Make it exclusive, or durable with x-expires. Or set deprecated_features.permit.transient_nonexcl_queues "
           "= true on every node before the upgrade.";
  }
  if (cause == "non-durable" && !limits.permits_transient_queues) {
    return "Declare it as durable, with x-expires if it should go when nobody uses it. This version also refuses a "
           "classic queue that is neither durable nor exclusive.";
  }
  return "";
}

Finding blocker(const Rule& rule, const Survey& survey, std::string object, std::string message) {
  return {.rule = &rule,
          .severity = Severity::high,
          .survey = &survey,
          .object = std::move(object),
          .message = std::move(message),
          .blocks = true};
}

void check_plugins(const Move& move, const Survey& survey, Findings& findings) {
  static const std::set<std::string> bundled{"x-federation-upstream", "x-jms-topic", "x-local-random",
                                             "x-modulus-hash",        "x-random",    "x-recent-history"};
  for (const core::Exchange* exchange : survey.exchanges()) {
    const std::string& type = exchange->declaration().type;
    const bool is_delayed = type == core::delayed_exchange_type;
    if (is_delayed && series_of(move.before()) < Series(4, 3) && series_of(move.after()) >= Series(4, 3)) {
      findings.push_back(blocker(plugin_gone, survey, exchange->name(), "is an exchange of type " + type));
    } else if (is_delayed || (exchange->matching() == core::Matching::unmodelled && type.starts_with("x-") &&
                              !type.ends_with("(refused)") && !bundled.contains(type))) {
      findings.push_back(
          {&foreign_plugin, Severity::medium, &survey, exchange->name(), "is an exchange of type " + type, {}});
    }
  }
}

/// A policy that matches queues of the file is judged with them.
void check_policy_for_later_queues(const Survey& survey, const core::Policy& policy, Findings& findings) {
  core::Policy for_any_name = policy;
  for_any_name.pattern = Pattern();
  const auto applies_to = [&](core::QueueType type) {
    const core::PolicyTarget target = survey.vhost().policy_target("", type);
    return for_any_name.aims_at(target) && policy.unsupported_key(target) == nullptr;
  };
  const Queues& queues = survey.queues();
  if (applies_to(core::QueueType::classic) && !applies_to(core::QueueType::quorum) &&
      std::none_of(queues.begin(), queues.end(), [&](auto* queue) { return policy.pattern.found_in(queue->name()); })) {
    findings.push_back({&later_queues_skip,
                        severity_of_changing(policy.definition),
                        &survey,
                        label_of(policy),
                        "is a policy that matches no queue in the file, and applies only to classic ones",
                        {}});
  }
}

}  // namespace

ListedRules move_blocker_rules() {
  return {{&argument_refused, "blocker",
           "An argument that the new type or version refuses, such as `x-max-priority` or `x-queue-mode`."},
          {&property_refused, "blocker",
           "A quorum queue that would be transient, auto-delete or exclusive. In 4.3, also any transient queue that is "
           "not exclusive."},
          {&mirroring_gone, "blocker", "A policy with `ha-mode`, in a move to 4.0 or later."},
          {&plugin_gone, "blocker", "A delayed-message exchange, in a move to 4.3."},
          {&version_too_old, "blocker", "A quorum queue before 3.8, or one with a message TTL before 3.10."},
          {&foreign_plugin, "medium", "An exchange whose plugin needs a build for the new version."},
          {&deduplication_ends, "high", "A queue with `x-message-deduplication` that stops being classic."},
          {&later_queues_skip, "medium or low",
           "A policy for queues that are not in the file, which applies only while they are classic."}};
}

void check_moved_declaration(const Move& move, const MovedQueue& queue, Findings& findings) {
  const std::string& name = queue.after->name();
  const core::Table& arguments = queue.before->declaration().arguments;
  const std::string refuser = queue.changes_type() ? fmt::format("a {} queue", core::name_of(queue.after->type()))
                                                   : "RabbitMQ " + release_of(move.after());
  for (const QueueRefusal& refusal : queue.refusals) {
    const bool is_argument = refusal.cause.starts_with("x-");
    Finding& finding = findings.emplace_back(
        blocker(is_argument ? argument_refused : property_refused, *queue.survey, name,
                fmt::format("{} {}, which {} refuses", is_argument ? "has" : "is", refusal.cause, refuser)));
    finding.cause = refusal.cause;
    finding.advice = remedy_for(refusal.cause, queue, move.after().broker.limits());
  }
  if (!queue.changes_type() || queue.after->type() != core::QueueType::quorum) {
    return;
  }
  // The oldest rules that are modelled are those of 3.13, which accepts both.
  if (series_of(move.after()) < Series(3, 8)) {
    findings.push_back(blocker(version_too_old, *queue.survey, name, "needs quorum queues, which came with 3.8"));
  } else if (series_of(move.after()) < Series(3, 10) && queue.after->settings().message_ttl != never) {
    findings.push_back(
        blocker(version_too_old, *queue.survey, name, "has a message TTL, which quorum queues have from 3.10 on"));
  }
  if (core::find_as<bool>(arguments, "x-message-deduplication").value_or(false)) {
    findings.push_back(
        {&deduplication_ends, Severity::high, queue.survey, name, "has x-message-deduplication, to no effect", {}});
  }
}

void check_moved_vhost(const Move& move, const Survey& survey, Findings& findings) {
  if (move.is_upgrade()) {
    check_plugins(move, survey, findings);
  }
  const bool loses_mirroring = move.before().broker.limits().has_mirroring && !survey.broker().limits().has_mirroring;
  for (const core::Policy& policy : survey.vhost().policies().all()) {
    if (loses_mirroring && policy.definition.contains("ha-mode")) {
      findings.push_back(blocker(mirroring_gone, survey, label_of(policy), "is a policy that sets ha-mode"));
    }
    if (move.aim().is_quorum && move.aim().queues.empty()) {
      check_policy_for_later_queues(survey, policy, findings);
    }
  }
}

}  // namespace brokersim::audit
