#include "sim/jobs/audit/mending.hpp"

#include "sim/results/remedies/topology.hpp"

namespace brokersim::audit::mending {
namespace {

using remedies::Draft;
using remedies::Edit;

const core::Queue& queue_of(const Finding& finding) { return *finding.survey->vhost().find_queue(finding.object); }

const ShovelSpec& shovel_of(const Finding& finding) {
  return *std::ranges::find_if(finding.survey->topology().shovels, [&](const ShovelSpec& shovel) {
    return shovel.name == finding.object && shovel.vhost == finding.vhost();
  });
}

}  // namespace

void park_dead_letters(Draft& draft, const Finding& finding) { remedies::park_dead_letters(draft, queue_of(finding)); }

void route_dead_letters(Draft& draft, const Finding& finding) {
  remedies::park_unrouted_dead_letters(draft, queue_of(finding));
}

void dead_letter_at_least_once(Draft& draft, const Finding& finding) {
  remedies::dead_letter_at_least_once(draft, queue_of(finding));
  if (!queue_of(finding).settings().dead_letters) {
    park_dead_letters(draft, finding);
  }
}

void remove_limits(Draft& draft, const Finding& finding) {
  const core::Queue& queue = queue_of(finding);
  Edit edit(draft, queue);
  if (!queue.settings().dead_letters) {
    edit.remove("message-ttl");
  }
  edit.remove("max-length").remove("max-length-bytes").finish();
}

void remove_expiry(Draft& draft, const Finding& finding) { Edit(draft, queue_of(finding)).remove("expires").finish(); }

void reject_publishes(Draft& draft, const Finding& finding) {
  Edit(draft, queue_of(finding)).put("overflow", {"reject-publish"}).finish();
}

void keep_queue(Draft& draft, const Finding& finding) { remedies::keep_queue(draft, queue_of(finding)); }

void state_type(Draft& draft, const Finding& finding) {
  const core::Queue& queue = queue_of(finding);
  const std::string& stated = finding.survey->written(queue)->stated_type;
  // If the live queue has that type already, only the file changes.
  Edit edit(draft, queue);
  if (stated == name_of(queue.type())) {
    draft.set({"queues", draft.name_in_path(finding.vhost(), queue.name()), "arguments", "x-queue-type"}, stated);
  } else {
    (stated == "quorum" ? edit.make_quorum(queue) : edit.declare({"arguments", "x-queue-type"}, stated)).finish();
  }
}

void restore_skipped_keys(Draft& draft, const Finding& finding) {
  const core::VirtualHost& vhost = finding.survey->vhost();
  const core::Policy& policy = *std::ranges::find(vhost.policies().all(), finding.object, label_of);
  if (policy.is_operator_policy) {
    return;
  }
  for (const core::Queue* queue : finding.survey->queues()) {
    const core::PolicyTarget target = vhost.policy_target(queue->name(), queue->type());
    if (!policy.aims_at(target) || policy.unsupported_key(target) == nullptr) {
      continue;
    }
    if (const core::Policy* winner = vhost.policies().winner(target, false);
        winner != nullptr && winner->priority > policy.priority) {
      continue;
    }
    Edit edit(draft, *queue);
    for (const auto& [key, value] : policy.definition) {
      const core::Policy single{.definition = {{key, value}}};
      if (single.unsupported_key(target) == nullptr && !queue->declaration().arguments.contains("x-" + key)) {
        edit.put(key, value);
      }
    }
    edit.finish();
  }
}

void park_unrouted(Draft& draft, const Finding& finding) {
  remedies::park_unrouted(draft, finding.survey->vhost(), finding.object, "");
}

void keep_exchange(Draft& draft, const Finding& finding) {
  if (const Topology::Exchange* exchange = draft.find_exchange(finding.vhost(), finding.object)) {
    remedies::keep_exchange(draft, *exchange);
  }
}

void confirm_shovel(Draft& draft, const Finding& finding) { remedies::confirm_shovel(draft, shovel_of(finding)); }

void keep_shovel_source(Draft& draft, const Finding& finding) {
  remedies::keep_shovel_source(draft, shovel_of(finding));
}

void reconnect_shovel(Draft& draft, const Finding& finding) {
  constexpr int usual_delay = 5;
  draft.set(draft.path_of(shovel_of(finding), {"reconnect-delay"}), usual_delay);
}

}  // namespace brokersim::audit::mending
