// What is different, without being worse.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sim/formats/input/yaml_text.hpp"
#include "sim/jobs/audit/finding.hpp"
#include "sim/jobs/diff/topologies.hpp"
#include "sim/scenario/policy_keys.hpp"

namespace brokersim::diff {
namespace {

struct Described {
  /// The qualified name that a regression would have as its object.
  std::string object;
  std::map<std::string, std::string> settings{};
};

/// By a label such as `queue 'orders'`.
using Objects = std::map<std::string, Described>;

Objects objects_in(const Topology& topology, const std::map<std::string, Vhost>& vhosts, bool is_after) {
  Objects objects;
  const auto add = [&](const char* kind, const std::string& vhost, const std::string& name) -> auto& {
    const std::string object = qualified_name(vhost, name);
    return (objects[fmt::format("{} '{}'", kind, object)] = {object}).settings;
  };
  for (const auto& [name, vhost] : vhosts) {
    for (const core::Queue* queue : vhost.surveys.on(is_after)->queues()) {
      add("queue", name, queue->name()) = texts_of(queue->settings());
    }
    for (const auto& [exchange, written] : vhost.exchanges.on(is_after)) {
      add("exchange", name, exchange)["alternate-exchange"] =
          vhost.surveys.on(is_after)->vhost().find_exchange(exchange)->alternate().value_or("none");
    }
  }
  for (const Topology::Binding& binding : topology.bindings) {
    const core::method::Bind& bind = binding.declaration;
    objects[fmt::format("binding from '{}' to '{}' with {}", qualified_name(binding.vhost, bind.source),
                        bind.destination, describe({"", bind.routing_key, bind.arguments}))] = {
        qualified_name(binding.vhost, bind.destination)};
  }
  for (const Topology::Policy& each : topology.policies) {
    const core::Policy& policy = each.declaration;
    auto& settings = add("policy", each.vhost, audit::label_of(policy));
    settings = {{"pattern", policy.pattern.source()},
                {"priority", std::to_string(policy.priority)},
                {"apply-to", policy_scope_names.at(static_cast<std::size_t>(policy.scope))}};
    for (const auto& [key, value] : policy.definition) {
      settings[key] = core::to_string(value);
    }
  }
  for (const ShovelSpec& shovel : topology.shovels) {
    add("shovel", shovel.vhost, shovel.name) = {{"ack-mode", name_of(shovel.ack_mode)},
                                                {"src-prefetch-count", std::to_string(shovel.prefetch)},
                                                {"reconnect-delay", yaml::span(shovel.reconnect_delay)}};
  }
  return objects;
}

std::vector<std::string> changes_between(Described before, Described after) {
  for (const auto& [key, value] : before.settings) {
    after.settings.try_emplace(key, "none");
  }
  std::vector<std::string> changed;
  for (const auto& [key, value] : after.settings) {
    if (const std::string& earlier = before.settings.try_emplace(key, "none").first->second; earlier != value) {
      changed.push_back(fmt::format("{} from {} to {}", key, earlier, value));
    }
  }
  return changed;
}

}  // namespace

std::map<std::string, std::string> texts_of(const core::QueueSettings& settings) {
  const auto time = [](Time value) { return value == never ? "none" : yaml::span(value); };
  const auto count = [](std::uint64_t value) { return value == core::unlimited ? "none" : std::to_string(value); };
  constexpr std::array overflows{"drop-head", "reject-publish", "reject-publish-dlx"};
  const std::optional<core::DeadLetterAddress>& address = settings.dead_letters;
  return {{"message-ttl", time(settings.message_ttl)},
          {"expires", time(settings.expires)},
          {"consumer-timeout", time(settings.consumer_timeout)},
          {"max-length", count(settings.max_length)},
          {"max-length-bytes", count(settings.max_bytes)},
          {"delivery-limit", count(settings.delivery_limit)},
          {"overflow", overflows.at(static_cast<std::size_t>(settings.overflow))},
          {"dead-letter-exchange", address ? "'" + address->exchange + "'" : "none"},
          {"dead-letter-routing-key", address && address->routing_key ? "'" + *address->routing_key + "'" : "none"},
          {"dead-letter-strategy", settings.at_least_once ? "at-least-once" : "at-most-once"},
          {"single-active-consumer", settings.single_active_consumer ? "true" : "false"}};
}

void list_differences(const Both<audit::AuditedFile>& files, const std::map<std::string, Vhost>& vhosts,
                      Changes& changes) {
  std::set<std::string> reported;
  for (const Regression& regression : changes.regressions) {
    reported.insert(qualified_name(regression.vhost, regression.object));
  }
  if (release_of(files.before) != release_of(files.after)) {
    changes.differences.push_back(
        fmt::format("RabbitMQ goes from {} to {}", release_of(files.before), release_of(files.after)));
  }
  const Objects before = objects_in(files.before.topology, vhosts, false);
  const Objects after = objects_in(files.after.topology, vhosts, true);
  for (const auto& [label, described] : before) {
    if (!after.contains(label) && !reported.contains(described.object)) {
      changes.differences.push_back(label + " is removed");
    }
  }
  for (const auto& [label, described] : after) {
    const auto earlier = before.find(label);
    if (earlier == before.end()) {
      changes.differences.push_back(label + " is added");
    } else if (earlier->second.settings != described.settings && !reported.contains(described.object)) {
      changes.differences.push_back(
          fmt::format("{} changes {}", label, fmt::join(changes_between(earlier->second, described), ", ")));
    }
  }
}

}  // namespace brokersim::diff
