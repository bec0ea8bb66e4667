#include "sim/jobs/audit/experiment.hpp"

#include <algorithm>

#include "sim/formats/input/yaml_text.hpp"
#include "sim/scenario/path.hpp"

namespace brokersim::audit {
namespace {

constexpr std::uint64_t most_messages = 20'000;
constexpr std::uint64_t largest_message = 8U << 20U;

}  // namespace

Experiment& Experiment::tell(const std::string& sentence) {
  story += (story.empty() ? "" : " ") + sentence;
  return *this;
}

Experiment& Experiment::expect(const std::vector<std::string>& path, const std::string& value) {
  const std::string text = to_string(path);
  const bool is_plain = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.") == std::string::npos;
  expectations.push_back((is_plain ? text : yaml::quote(text)) + ": " + value);
  return *this;
}

Experiment& Experiment::expect_loss(const std::string& cause) { return expect({"lost_by_cause", cause}, "{min: 1}"); }

std::string Experiment::consume(const core::Queue& source, const std::string& settings) {
  std::string name = "worker" + std::to_string(consumers.size() + 1);
  consumers.push_back("{name: " + name + ", queue: " + yaml::quote(source.name()) + ", " + settings + "}");
  return name;
}

std::string Experiment::fail_every_call(const core::Queue& source, const std::string& on_failure) {
  return consume(source, "handler: {failure_rate: 1, on_failure: " + on_failure + "}");
}

Experiment& Experiment::reject_in(const core::Queue& source) {
  fail_every_call(source, "reject");
  return tell("A consumer of '" + source.name() + "' rejects every message.");
}

Experiment& Experiment::expire_in(const core::Queue& source) {
  duration = std::min(duration + source.settings().message_ttl, longest_span);
  return tell("Nobody reads '" + source.name() + "' before its TTL runs out.");
}

Experiment& Experiment::requeue_in(const core::Queue& source) {
  const core::QueueSettings& settings = source.settings();
  fail_every_call(source, settings.nacks_count ? "nack_requeue" : "reject_requeue");
  if (const core::DelayedRetry& retry = settings.delayed_retry; retry.after_failure) {
    const auto rounds = static_cast<Time>(std::min<std::uint64_t>(settings.delivery_limit, longest_span / retry.max));
    duration = std::min(duration + rounds * retry.max, longest_span);
  }
  return tell("A consumer of '" + source.name() + "' fails and requeues every time.");
}

Experiment& Experiment::overfill(const core::Queue& target) {
  const core::QueueSettings& settings = target.settings();
  if (settings.max_length > most_messages && settings.max_bytes != core::unlimited) {
    size = std::clamp(settings.max_bytes / 100, size, largest_message);
  }
  std::uint64_t room = std::min(settings.max_length, settings.max_bytes / size);
  tell("Nobody reads '" + target.name() + "' while it fills.");
  if (room > most_messages) {
    room = 100;
    changed_arguments[target.name()]["x-max-length"] = {static_cast<std::int64_t>(room)};
    tell("Its limit is lowered to 100 messages here, to keep the run short.");
  }
  // A quorum queue overshoots by what is already on its way.
  count += room + (target.type() == core::QueueType::quorum ? 300 : 0);
  return *this;
}

Experiment publish_to(const core::Queue& queue) { return {.message = {"", queue.name()}, .queue = &queue}; }

Experiment publish_as(const Arrival& arrival) { return {.message = arrival.probe, .queue = arrival.queue}; }

}  // namespace brokersim::audit
