#include <algorithm>

#include "sim/jobs/audit/cycles.hpp"
#include "sim/jobs/audit/finding.hpp"
#include "sim/jobs/audit/listed_rules.hpp"

namespace brokersim::audit {
namespace {

constexpr Rule dropping_cycle{"dead-letter-cycle",
                              "A message that comes back to a queue it died in, with no rejection since, is discarded.",
                              "Send dead letters to a queue that does not lead back, or enter the loop only by "
                              "rejecting."};
constexpr Rule self_cycle{"dead-letter-self-cycle",
                          "A queue dead-letters to itself: a rejected message loops for ever, and one that expires is "
                          "discarded.",
                          "Keep this queue out of the policy or argument that sets the dead-letter exchange."};
constexpr Rule retry_loop{"retry-loop", "The broker never ends the retries of a message that always fails.",
                          "Have the consumer count attempts in x-death, and park the message after the last."};

bool expires(const core::Queue& queue) { return queue.settings().message_ttl != never; }

bool overflows(const core::Queue& queue) {
  return queue.settings().has_length_limit() && queue.settings().overflow != core::Overflow::reject_publish;
}

bool limits_deliveries(const core::Queue& queue) { return queue.settings().delivery_limit != core::unlimited; }

bool has_a_chosen_limit(const core::Queue& queue) {
  return expires(queue) || overflows(queue) || (limits_deliveries(queue) && is_set(queue, "delivery-limit"));
}

bool has_any_limit(const core::Queue& queue) { return has_a_chosen_limit(queue) || limits_deliveries(queue); }

std::string path_of(const Cycle& cycle) {
  std::string path;
  for (const Arrival* stop : cycle) {
    path += "'" + stop->queue->name() + "' -> ";
  }
  return path + "'" + cycle.front()->queue->name() + "'";
}

/// A queue beside the cycle that gets a copy on the way round, and does not send it on by itself; or null.
const core::Queue* outlet_of(const Survey& survey, const Cycle& cycle) {
  for (const Arrival* stop : cycle) {
    for (const std::size_t next : stop->next) {
      const core::Queue& queue = *survey.arrivals()[next].queue;
      if (!queue.settings().dead_letters || !has_any_limit(queue)) {
        return &queue;
      }
    }
  }
  return nullptr;
}

Finding report_drop(const Survey& survey, const Cycle& cycle, Severity severity) {
  Experiment plan = publish_as(*cycle.front());
  std::set<std::string> reasons;
  for (const Arrival* stop : cycle) {
    const core::Queue& queue = *stop->queue;
    if (expires(queue)) {
      plan.expire_in(queue);
      reasons.insert("TTL");
    } else if (overflows(queue)) {
      plan.overfill(queue);
      reasons.insert("length limit");
    } else {
      plan.requeue_in(queue);
      reasons.insert(is_set(queue, "delivery-limit")
                         ? "delivery limit"
                         : "default delivery limit (" + std::to_string(queue.settings().delivery_limit) + ")");
    }
  }
  std::string message = path_of(cycle);
  for (const std::string& reason : reasons) {
    message += (reason == *reasons.begin() ? ", by " : " and ") + reason;
  }
  Finding finding{&dropping_cycle, severity, &survey, cycle.front()->queue->name(), message, {}};
  const core::Queue& last = *cycle.back()->queue;
  if (const core::Queue* outlet = outlet_of(survey, cycle)) {
    finding.severity = Severity::low;
    finding.message += "; only the copy that comes back is dropped, and '" + outlet->name() + "' gets another";
    plan.tell("The messages leave the cycle after one round.");
    plan.expect({"queues", last.name(), "dead_lettered"}, "{min: 1}").expect({"outcome"}, "drained");
    finding.experiments = {plan};
    return finding;
  }
  if (last.settings().at_least_once) {
    finding.message += "; at-least-once dead-lettering may keep it instead, unseen";
  }
  Experiment held = plan;
  finding.experiments = {plan.expect_loss("dead_letter_cycle"), held.expect({"stuck"}, "{min: 1}")};
  return finding;
}

Finding report_loop(const Survey& survey, const Cycle& cycle) {
  constexpr int rounds = 100;
  Experiment plan = publish_as(*cycle.front());
  plan.count = 1;
  Time round_trip = 0;
  for (const Arrival* stop : cycle) {
    if (expires(*stop->queue)) {
      round_trip = std::min(round_trip + stop->queue->settings().message_ttl, longest_span / 2 / rounds);
    } else {
      plan.reject_in(*stop->queue);
    }
  }
  plan.duration = second + round_trip * rounds * 2;
  Experiment counted = plan;
  const bool is_lone = cycle.size() == 1;
  return {is_lone ? &self_cycle : &retry_loop,
          Severity::medium,
          &survey,
          cycle.front()->queue->name(),
          is_lone ? "gets its own dead letters back from exchange '" +
                        cycle.front()->queue->settings().dead_letters->exchange + "'"
                  : path_of(cycle),
          {plan.expect({"outcome"}, "livelock"),
           counted.expect({"consumers", "worker1", "handler_calls"}, "{min: " + std::to_string(rounds) + "}")}};
}

}  // namespace

ListedRules cycle_rules() {
  return {{&dropping_cycle, "high; medium if it needs the default delivery limit; low if another queue gets a copy",
           "A cycle of dead-letter routes that a message can go round without being rejected."},
          {&self_cycle, "medium", "A queue that gets its own rejected messages back."},
          {&retry_loop, "medium", "A cycle that passes through a rejection, so that only the consumer can end it."}};
}

void check_cycles(const Survey& survey, Findings& findings) {
  std::set<const core::Queue*> severe;
  const auto is_reported = [&](const Cycle& cycle) {
    return std::all_of(cycle.begin(), cycle.end(), [&](const Arrival* stop) { return severe.contains(stop->queue); });
  };
  for (const Cycle& cycle : find_cycles(survey, has_a_chosen_limit)) {
    findings.push_back(report_drop(survey, cycle, Severity::high));
    for (const Arrival* stop : cycle) {
      severe.insert(stop->queue);
    }
  }
  for (const Cycle& cycle : find_cycles(survey, has_any_limit)) {
    if (!is_reported(cycle)) {
      findings.push_back(report_drop(survey, cycle, Severity::medium));
    }
  }
  for (const Cycle& cycle : find_cycles(survey, [](const core::Queue& /*queue*/) { return true; })) {
    if (!is_reported(cycle)) {
      findings.push_back(report_loop(survey, cycle));
    }
  }
}

}  // namespace brokersim::audit
