#include "sim/jobs/audit/starter.hpp"

#include <algorithm>

#include "sim/formats/input/yaml_text.hpp"
#include "sim/jobs/audit/survey.hpp"

namespace brokersim::audit {
namespace {

/// A message, and the modelled queues that it reaches.
struct Flow {
  std::string vhost;
  Probe message;
  std::vector<std::string> queues;
  /// Drawbacks are compared in order, and the flow that compares lowest is taken.
  std::vector<bool> drawbacks;
};

Flow flow_of(const Survey& survey, const Probe& probe) {
  constexpr std::size_t few = 4;
  const Queues reached = survey.route(probe);
  const auto any = [&](auto predicate) { return std::any_of(reached.begin(), reached.end(), predicate); };
  Flow result{survey.vhost().name(), probe, {}, {}};
  for (const core::Queue* queue : reached) {
    const auto takes_it = [&](const ShovelSpec& shovel) {
      return shovel.is_modelled && shovel.source.vhost == result.vhost && shovel.source.queue == queue->name();
    };
    const std::vector<ShovelSpec>& shovels = survey.topology().shovels;
    if (survey.is_modelled(*queue) && std::none_of(shovels.begin(), shovels.end(), takes_it)) {
      result.queues.push_back(queue->name());
    }
  }
  result.drawbacks = {
      result.queues.size() < reached.size(),
      reached.size() > few,
      probe.exchange.empty(),
      any([](auto* queue) { return !queue->declaration().durable || queue->declaration().auto_delete; }),
      survey.is_relay(probe.exchange),
      any([](auto* queue) { return queue->settings().message_ttl < minute; }),
      probe.is_guess};
  return result;
}

std::optional<Flow> most_typical_flow(const IdleBroker& broker) {
  std::optional<Flow> best;
  const auto consider = [&](const Survey& survey, const Probe& probe) {
    if (Flow each = flow_of(survey, probe); !each.queues.empty() && (!best || each.drawbacks < best->drawbacks)) {
      best = std::move(each);
    }
  };
  for (const Survey& survey : broker.surveys()) {
    for (const core::Exchange* exchange : survey.exchanges()) {
      for (const Probe& probe : exchange->declaration().internal ? std::vector<Probe>{} : probes_for(*exchange)) {
        consider(survey, probe);
      }
    }
    for (const core::Queue* queue : survey.queues()) {
      consider(survey, {"", queue->name()});
    }
  }
  return best;
}

std::string publisher_text(const Flow& chosen, const std::string& vhost_line) {
  const Probe& message = chosen.message;
  return "publishers:\n  - name: publisher\n" + vhost_line + "    exchange: " + yaml::quote(message.exchange) +
         (message.exchange.empty() ? "  # the default exchange, which routes by queue name" : "") +
         "\n    routing_key: " + yaml::quote(message.key) + (message.is_guess ? "  # made up to fit a binding" : "") +
         "\n" + (message.headers.empty() ? "" : "    headers: " + yaml::flow({message.headers}) + "\n") +
         "    count: 100000  # as fast as it can; add `rate: 2000/s` for a steady load\n"
         "    size: 1KiB\n"
         "    persistent: true\n"
         "    confirm: {strategy: async, window: 100, timeout: 5s}  # none | single | batch | async | transaction\n"
         "    retry: {max_attempts: 5, initial_interval: 100ms}  # without it, nothing is published twice\n";
}

std::string consumers_text(const Flow& chosen, const std::string& vhost_line) {
  std::string text = "consumers:  # one for each queue that the messages reach\n";
  for (std::size_t index = 0; index < chosen.queues.size(); ++index) {
    text += "  - name: worker" + std::to_string(index + 1) + "\n" + vhost_line +
            "    queue: " + yaml::quote(chosen.queues[index]) +
            "\n    prefetch: 100\n    ack: after_handler\n    handler: {time: 50us}\n";
  }
  return text;
}

}  // namespace

std::string starter_scenario(const Topology& topology, const std::string& definitions_path) {
  BrokerSpec spec;
  std::vector<std::string> notes;
  choose_version(spec, topology, notes);
  const IdleBroker broker(topology, spec);
  const std::optional<Flow> found = most_typical_flow(broker);
  const std::string own_queue = "brokersim.example";
  const Flow chosen = found.value_or(Flow{topology.default_vhost, {"", own_queue}, {own_queue}, {}});
  const std::string vhost_line = chosen.vhost == "/" ? "" : "    vhost: " + yaml::quote(chosen.vhost) + "\n";
  return "# The topology is yours; the load is a placeholder, so put in your own rates, sizes and handler times.\n"
         "#   brokersim run FILE      one run\n"
         "#   brokersim compare FILE  the confirm strategies side by side\n"
         "#   brokersim keys          everything that a scenario can say\n"
         "definitions: " +
         yaml::quote(definitions_path) + "\nnetwork: {rtt: 1ms}\n\n" +
         (found ? "" : "queues:  # the definitions have none that is modelled\n  - {name: " + own_queue + "}\n\n") +
         publisher_text(chosen, vhost_line) + "\n" + consumers_text(chosen, vhost_line) +
         "\nfaults:\n  - {kind: broker_kill, at: 1s, for: 200ms}  # or broker_restart, power_loss, connection_reset\n"
         "\n# expect: {lost: 0}  # makes the exit status 1 if a message is lost\n";
}

}  // namespace brokersim::audit
