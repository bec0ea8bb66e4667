#include "sim/scenario/policy_keys.hpp"

#include <cmath>
#include <limits>

#include "core/amqp/error.hpp"
#include "core/queue/arguments.hpp"

namespace brokersim {
namespace {

Pattern read_pattern(const DocumentNode& node) {
  try {
    return Pattern(read_text(node), [where = node.where](std::string_view name) {
      throw InputError(where, "pattern: it backtracks more than 100,000 times on the name '" + std::string(name) +
                                  "'. Avoid a repetition inside a repetition, such as (a+)+");
    });
  } catch (const std::invalid_argument& error) {
    throw node.error("pattern: '" + node.text + "' is not a regular expression: " + error.what());
  }
}

core::Table read_definition(const DocumentNode& node) {
  core::Table definition = read_settings(node);
  for (const DocumentNode& item : node.items) {
    try {
      core::check_policy_value(item.key, definition.at(item.key));
    } catch (const core::AmqpError& error) {
      throw item.error(error.what());
    }
  }
  return definition;
}

}  // namespace

Keys policy_keys(core::Policy& policy, std::string_view scope_key) {
  using Priority = std::numeric_limits<std::int32_t>;
  return {
      key("name", policy.name, formats::text(), required, "Its name."),
      key("pattern", policy.pattern, Format<Pattern>{"regular expression", read_pattern}, required,
          "The names that it applies to. An empty pattern matches all."),
      key(scope_key, policy.scope,
          formats::choice<core::PolicyScope>({policy_scope_names.begin(), policy_scope_names.end()}), "all",
          "What it applies to."),
      key("priority", policy.priority, formats::integer(Priority::min(), Priority::max()), "0",
          "Only the matching policy with the highest priority applies."),
      key("definition", policy.definition, Format<core::Table>{"mapping", read_definition}, required,
          "RabbitMQ's policy keys, such as `max-length`."),
  };
}

core::Table read_settings(const DocumentNode& node) {
  core::Table table = read_table(node);
  for (const DocumentNode& item : node.items) {
    core::Value& value = table.at(item.key);
    if (item.key.ends_with("-exchange") || item.key.ends_with("-routing-key")) {
      value = {read_text(item)};
    } else if (const auto* number = value.as<double>();
               number != nullptr && *number == std::floor(*number) && std::abs(*number) < 0x1p53) {
      value = {read_integer(item, -formats::largest_count, formats::largest_count)};
    }
  }
  return table;
}

const std::vector<std::string>& known_policy_keys() {
  static const std::vector<std::string> keys{"alternate-exchange",
                                             "consumer-disconnected-timeout",
                                             "consumer-timeout",
                                             "dead-letter-exchange",
                                             "dead-letter-routing-key",
                                             "dead-letter-strategy",
                                             "delayed-retry-max",
                                             "delayed-retry-min",
                                             "delayed-retry-type",
                                             "delivery-limit",
                                             "expires",
                                             "federation-upstream",
                                             "federation-upstream-pattern",
                                             "federation-upstream-set",
                                             "ha-mode",
                                             "ha-params",
                                             "ha-promote-on-failure",
                                             "ha-promote-on-shutdown",
                                             "ha-sync-batch-size",
                                             "ha-sync-mode",
                                             "initial-cluster-size",
                                             "max-age",
                                             "max-in-memory-bytes",
                                             "max-in-memory-length",
                                             "max-length",
                                             "max-length-bytes",
                                             "message-ttl",
                                             "overflow",
                                             "queue-leader-locator",
                                             "queue-master-locator",
                                             "queue-mode",
                                             "queue-version",
                                             "routing-key",
                                             "shards-per-node",
                                             "stream-filter-size-bytes",
                                             "stream-max-segment-size-bytes",
                                             "target-group-size"};
  return keys;
}

void check_policy_key_names(const DocumentNode& definition) {
  const std::vector<std::string>& known = known_policy_keys();
  for (const DocumentNode& item : definition.items) {
    if (std::find(known.begin(), known.end(), item.key) == known.end()) {
      throw item.error("unknown policy key '" + item.key + "'. " + suggestion(item.key, known));
    }
  }
}

}  // namespace brokersim
