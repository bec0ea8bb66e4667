#include <fmt/format.h>

#include <set>

#include "core/amqp/error.hpp"
#include "core/queue/arguments.hpp"
#include "sim/jobs/audit/import_screen.hpp"
#include "sim/scenario/policy_keys.hpp"

namespace brokersim::audit {
namespace {

bool suits_an_operator_policy(const std::string& key) {
  static const std::set<std::string> keys{"delivery-limit",
                                          "expires",
                                          "ha-mode",
                                          "ha-params",
                                          "ha-sync-mode",
                                          "max-in-memory-bytes",
                                          "max-length",
                                          "overflow",
                                          "queue-version",
                                          "max-in-memory-length",
                                          "max-length-bytes",
                                          "message-ttl",
                                          "queue-master-locator",
                                          "target-group-size"};
  return keys.contains(key) || key.starts_with("delayed-retry-");
}

/// Checks the keys that no simulation reads, and that `core` therefore does not check. Gives the form that the value
/// should have, or nothing if the broker accepts it.
std::string fault_of_other_value(const std::string& key, const core::Value& value) {
  const auto* number = value.as<std::int64_t>();
  const auto* text = value.as<std::string>();
  if (key == "max-age" && !is_an_age(value)) {
    return "a number with one of the units Y, M, D, h, m and s";
  }
  if (key == "stream-filter-size-bytes" && (number == nullptr || *number < 16 || *number > 255)) {
    return "an integer from 16 to 255";
  }
  if (key == "target-group-size" && (number == nullptr || *number < 1)) {
    return "an integer of at least 1";
  }
  if (key == "ha-mode" && (text == nullptr || (*text != "all" && *text != "exactly" && *text != "nodes"))) {
    return "one of all, exactly, nodes";
  }
  return "";
}

/// Why the broker refuses the key; empty if the broker accepts it.
std::string fault_of_key(const std::string& key, const core::Table& definition, bool is_operator_policy,
                         const core::BrokerConfig& limits) {
  const std::vector<std::string>& known = known_policy_keys();
  if (std::find(known.begin(), known.end(), key) == known.end()) {
    const std::string meant = likely_meant(key, known);
    return fmt::format("'{}' is no policy key{}", key, meant.empty() ? "" : "; did you mean '" + meant + "'?");
  }
  if (key.starts_with("ha-") && !definition.contains("ha-mode")) {
    return fmt::format("'{}' {}", key, limits.has_mirroring ? "needs 'ha-mode'" : "went with mirroring in 4.0");
  }
  if (!limits.has_delayed_retry && (key.starts_with("delayed-retry-") || key == "consumer-disconnected-timeout")) {
    return fmt::format("'{}' came with 4.3", key);
  }
  if (is_operator_policy && !suits_an_operator_policy(key)) {
    return fmt::format("an operator policy cannot set '{}'", key);
  }
  const core::Value& value = definition.at(key);
  if (const std::string expected = fault_of_other_value(key, value); !expected.empty()) {
    return fmt::format("'{}' must be {}, not {}", key, expected, core::to_string(value));
  }
  const auto mode = core::find_as<std::string>(definition, "ha-mode");
  if (key == "ha-mode" && limits.has_mirroring && (mode != "all") != definition.contains("ha-params")) {
    return "'ha-params' goes with the modes exactly and nodes, and only with them";
  }
  try {
    core::check_policy_value(key, value);
  } catch (const core::AmqpError& error) {
    return error.what();
  }
  return "";
}

/// A policy may have values that the argument of the same name may not. Such a value is replaced by the nearest that a
/// run can hold.
void bring_into_range(DocumentNode& item) {
  const core::Value value = read_value(item);
  const auto* number = value.as<std::int64_t>();
  if (number != nullptr && (item.key == "message-ttl" || item.key == "expires")) {
    item.text = std::to_string(std::min(*number, longest_span / millisecond));
  } else if (number != nullptr && *number == 0 && item.key == "initial-cluster-size") {
    item.text = "1";
  }
}

/// Adds an objection for each field of the policy whose reader refuses the value.
void check_fields(const DocumentNode& policy, const Importer& importer, Objections& objections) {
  core::Policy example;
  for (const Key& key : policy_keys(example, "apply-to")) {
    const DocumentNode* value = policy.find(key.name);
    // The broker takes any number for a priority.
    if (value == nullptr || key.name == "definition" ||
        (key.name == "priority" && read_value(*value).as<double>() != nullptr)) {
      continue;
    }
    try {
      DocumentNode bare = *value;
      bare.where = {};
      key.read(bare);
      if (importer.is_literal && key.name == "priority" && value->quoted) {
        objections.reasons.emplace_back("its priority is a string, not a number");
      }
    } catch (const InputError& error) {
      objections.reasons.emplace_back(error.what());
      objections.is_unreadable = true;
    }
  }
}

}  // namespace

bool is_an_age(const core::Value& value) {
  static const Pattern age("^0*[1-9][0-9]*[YMDhms]$");
  return value.as<std::string>() != nullptr && age.found_in(*value.as<std::string>());
}

void screen_policy(DocumentNode& policy, bool is_operator_policy, const Importer& importer, Objections& objections) {
  objections.require(policy, "pattern");
  objections.require(policy, "definition");
  if (objections.is_unreadable) {
    return;
  }
  check_fields(policy, importer, objections);
  DocumentNode& definition = *policy.find("definition");
  if (definition.kind != DocumentNode::Kind::map || definition.items.empty()) {
    objections.reasons.emplace_back("its definition has no keys");
    objections.is_unreadable = true;
    return;
  }
  std::for_each(definition.items.begin(), definition.items.end(), bring_into_range);
  const core::Table table = importer.settings_in(definition);
  std::erase_if(definition.items, [&](const DocumentNode& item) {
    const std::string fault = fault_of_key(item.key, table, is_operator_policy, importer.release.limits());
    if (!fault.empty()) {
      objections.reasons.push_back(fault);
    }
    return !fault.empty();
  });
}

}  // namespace brokersim::audit
