#include <algorithm>
#include <optional>

#include "sim/formats/input/yaml_text.hpp"
#include "sim/jobs/audit/experiment.hpp"

namespace brokersim::audit {
namespace {

using Plan = std::optional<Experiment>;

std::string at_least(std::uint64_t count) { return "{min: " + std::to_string(count) + "}"; }
std::string at_most(std::uint64_t count) { return "{max: " + std::to_string(count) + "}"; }

Plan show_dead_letters(const Survey& survey, const core::Queue& queue, const core::Table& intended) {
  const Arrival& arrival = *survey.arrivals_at(queue).front();
  Experiment plan = publish_as(arrival).reject_in(queue);
  if (!queue.settings().dead_letters) {
    return plan.expect_loss("rejected");
  }
  Probe letter = dead_letter_of(queue, arrival.probe);
  letter.exchange = core::find_as<std::string>(intended, "dead-letter-exchange").value_or(letter.exchange);
  letter.key = core::find_as<std::string>(intended, "dead-letter-routing-key").value_or(letter.key);
  const Queues actual = survey.dead_letter_route(queue, arrival.probe);
  for (const core::Queue* target : survey.route(letter)) {
    if (target != &queue && std::find(actual.begin(), actual.end(), target) == actual.end()) {
      plan.other_routes.push_back(letter);
      return plan.tell("None gets to '" + target->name() + "'.")
          .expect({"consumers", "worker1", "handler_failures"}, "{min: 1}")
          .expect({"queues", target->name(), "max_depth"}, "0");
    }
  }
  return std::nullopt;
}

/// A consumer starts between the intended time of expiry and the actual time.
Plan show_lifetime(const core::Queue& queue, Time intended, Time actual) {
  if (intended == actual) {
    return std::nullopt;
  }
  const Time gap = std::max(intended, actual) - std::min(intended, actual);
  const Time start = std::min(intended, actual) + std::min(gap / 2, minute);
  Experiment plan = publish_to(queue);
  plan.count = 1;
  plan.duration = std::min(start + minute, longest_span);
  const std::string worker = plan.consume(queue, "start: " + yaml::span(start));
  return plan
      .tell("A consumer that starts after " + yaml::span(start) +
            (actual > intended ? " still finds the message." : " finds that the message is already gone."))
      .expect({"consumers", worker, "processed"}, actual > intended ? "1" : "0");
}

Plan show_length(const core::Queue& queue, std::uint64_t intended, std::uint64_t actual, std::uint64_t size) {
  constexpr std::uint64_t most_messages = 2'000'000;
  if (intended == actual || std::min(intended, actual) > most_messages) {
    return std::nullopt;
  }
  Experiment plan = publish_to(queue);
  plan.size = size;
  plan.count = actual > intended ? intended + 10 : std::min(intended, actual + 1000);
  return plan.tell(actual > intended ? "The queue grows past that limit." : "The queue is full before that limit.")
      .expect({"queues", queue.name(), "max_depth"},
              actual > intended ? at_least(intended + 2) : at_most(plan.count - 1));
}

Plan show_delivery_limit(const core::Queue& queue, std::uint64_t intended) {
  const std::uint64_t actual = queue.settings().delivery_limit;
  if (intended == actual) {
    return std::nullopt;
  }
  Experiment plan = publish_to(queue).requeue_in(queue);
  plan.count = 1;
  return plan.expect({"consumers", "worker1", "handler_calls"},
                     actual > intended ? at_least(intended + 2) : std::to_string(actual + 1));
}

Plan show_overflow(const core::Queue& queue, bool should_refuse) {
  const bool refuses = queue.settings().overflow != core::Overflow::drop_head;
  if (!queue.settings().has_length_limit() || refuses == should_refuse) {
    return std::nullopt;
  }
  Experiment plan = publish_to(queue).overfill(queue);
  return plan.tell(refuses ? "It refuses publishes." : "It confirms every publish, and drops its oldest messages.")
      .expect({"publishers", "probe", "nacked"}, refuses ? "{min: 1}" : "0")
      .expect({"queues", queue.name(), "max_depth"}, at_most(plan.count - 1));
}

Plan show_quorum(const core::Queue& queue) {
  Experiment plan = publish_to(queue);
  if (queue.settings().has_journal) {
    plan.tell("The messages are too large for the journal that this version syncs.").size = 8192;
  }
  plan.faults.emplace_back("{kind: power_loss, at: 500ms}");
  return plan.tell("The power fails after every message is confirmed, which a quorum queue would survive.")
      .expect_loss(queue.declaration().durable ? "not_synced" : "queue_not_durable")
      .expect({"confirmed_lost"}, "{min: 1}");
}

Plan show_limit(const core::Queue& queue, const std::string& key, std::int64_t value) {
  const core::QueueSettings& actual = queue.settings();
  const std::uint64_t limit = value < 0 ? core::unlimited : static_cast<std::uint64_t>(value);
  if (key == "message-ttl" || key == "expires") {
    return show_lifetime(queue, from_milliseconds(std::max<std::int64_t>(value, 0)),
                         key == "expires" ? actual.expires : actual.message_ttl);
  }
  if (key == "max-length") {
    return show_length(queue, limit, actual.max_length, 100);
  }
  if (key == "max-length-bytes") {
    const std::uint64_t size = std::clamp<std::uint64_t>(std::min(limit, actual.max_bytes) / 100, 1, 8U << 20U);
    return show_length(queue, limit / size, actual.max_bytes / size, size);
  }
  return key == "delivery-limit" ? show_delivery_limit(queue, limit) : std::nullopt;
}

Plan show_key(const Survey& survey, const core::Queue& queue, const core::Table& intended, const std::string& key) {
  if (const auto limit = core::find_as<std::int64_t>(intended, key)) {
    return show_limit(queue, key, *limit);
  }
  const auto text = core::find_as<std::string>(intended, key);
  if (key == "dead-letter-exchange" || (key == "dead-letter-routing-key" && queue.settings().dead_letters)) {
    return show_dead_letters(survey, queue, intended);
  }
  if (key == "overflow") {
    return show_overflow(queue, text != "drop-head");
  }
  return key == "queue-type" && text == "quorum" ? show_quorum(queue) : std::nullopt;
}

}  // namespace

std::vector<Experiment> show_missing(const Survey& survey, const core::Queue& queue, const core::Table& intended) {
  std::vector<Experiment> plans;
  for (const auto& [key, value] : queue.type() == core::QueueType::stream ? core::Table{} : intended) {
    if (Plan plan = show_key(survey, queue, intended, key)) {
      plan->story = "Queue '" + queue.name() + "' does not have " + key + ": " + yaml::flow(value) + ". " + plan->story;
      plans.push_back(std::move(*plan));
    }
  }
  return plans;
}

std::vector<Experiment> show_missing(const core::Exchange& exchange, const core::Table& intended) {
  const auto stray = stray_probe_for(exchange);
  if (!stray || !intended.contains("alternate-exchange")) {
    return {};
  }
  return {Experiment{.message = *stray}
              .tell("No alternate exchange catches what '" + exchange.name() + "' cannot route.")
              .expect_loss("unroutable")};
}

}  // namespace brokersim::audit
