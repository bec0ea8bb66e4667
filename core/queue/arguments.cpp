#include "core/queue/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "core/amqp/error.hpp"
#include "core/support/time.hpp"

namespace brokersim::core {
namespace {

enum class Form : std::uint8_t { anything, integer, text, flag };

constexpr unsigned classic = 1U << static_cast<unsigned>(QueueType::classic);
constexpr unsigned quorum = 1U << static_cast<unsigned>(QueueType::quorum);
constexpr unsigned stream = 1U << static_cast<unsigned>(QueueType::stream);
constexpr std::int64_t longest_ms = longest_span / millisecond;

struct Argument {
  std::string_view name;
  unsigned types;
  Form form;
  std::int64_t min = 0;
  std::int64_t max = std::numeric_limits<std::int64_t>::max();
  std::vector<std::string_view> choices{};

  [[nodiscard]] bool suits(QueueType type) const { return (types & (1U << static_cast<unsigned>(type))) != 0; }
};

Argument one_of(std::string_view name, unsigned types, std::vector<std::string_view> choices) {
  return {name, types, Form::text, 0, 0, std::move(choices)};
}

const std::vector<Argument>& arguments() {
  static const std::vector<Argument> all{
      one_of("x-queue-type", classic | quorum | stream, {"classic", "quorum", "stream"}),
      {"x-expires", classic | quorum, Form::integer, 1, longest_ms},
      {"x-message-ttl", classic | quorum, Form::integer, 0, longest_ms},
      {"x-dead-letter-exchange", classic | quorum, Form::text},
      {"x-dead-letter-routing-key", classic | quorum, Form::text},
      one_of("x-dead-letter-strategy", quorum, {"at-most-once", "at-least-once"}),
      {"x-max-length", classic | quorum, Form::integer},
      {"x-max-length-bytes", classic | quorum | stream, Form::integer},
      {"x-max-in-memory-length", quorum, Form::integer},
      {"x-max-in-memory-bytes", quorum, Form::integer},
      {"x-max-priority", classic, Form::integer, 0, 255},
      one_of("x-overflow", classic | quorum, {"drop-head", "reject-publish", "reject-publish-dlx"}),
      one_of("x-queue-mode", classic, {"default", "lazy"}),
      {"x-queue-version", classic, Form::integer, 1, 2},
      {"x-single-active-consumer", classic | quorum, Form::flag},
      {"x-queue-master-locator", classic, Form::anything},
      one_of("x-queue-leader-locator", classic | quorum | stream,
             {"client-local", "balanced", "random", "least-leaders"}),
      {"x-quorum-initial-group-size", quorum, Form::integer, 1},
      {"x-delivery-limit", quorum, Form::anything},
      {"x-max-age", stream, Form::text},
      {"x-stream-max-segment-size-bytes", stream, Form::integer},
      {"x-initial-cluster-size", stream, Form::integer, 1},
  };
  return all;
}

/// Quorum queues know these arguments from 4.3 on. Before, only x-consumer-timeout has an effect, and none is checked.
constexpr std::array<std::string_view, 5> newer_quorum_arguments{
    "x-consumer-timeout", "x-consumer-disconnected-timeout", "x-delayed-retry-type", "x-delayed-retry-min",
    "x-delayed-retry-max"};

/// Describes what the argument expects; empty if the value is valid.
std::string expectation(const Argument& argument, const Value& value) {
  const auto* integer = value.as<std::int64_t>();
  const auto* text = value.as<std::string>();
  if (argument.form == Form::integer && (integer == nullptr || *integer < argument.min || *integer > argument.max)) {
    return argument.max == std::numeric_limits<std::int64_t>::max()
               ? fmt::format("an integer of at least {}", argument.min)
               : fmt::format("an integer from {} to {}", argument.min, argument.max);
  }
  const auto& choices = argument.choices;
  if (!choices.empty() && (text == nullptr || std::find(choices.begin(), choices.end(), *text) == choices.end())) {
    return fmt::format("one of {}", fmt::join(choices, ", "));
  }
  if (argument.form == Form::text && text == nullptr) {
    return "a string";
  }
  return argument.form == Form::flag && value.as<bool>() == nullptr ? "true or false" : "";
}

void check_value(const Argument& argument, std::string_view key, const Value& value) {
  if (const std::string expected = expectation(argument, value); !expected.empty()) {
    throw AmqpError(ReplyCode::precondition_failed,
                    fmt::format("invalid arg '{}': expected {}, got {}", key, expected, to_string(value)));
  }
}

void refuse_if(bool present, const char* property, const method::QueueDeclare& declaration) {
  if (present) {
    throw AmqpError(ReplyCode::precondition_failed,
                    fmt::format("invalid property '{}' for {} queue '{}'", property,
                                name_of(queue_type_of(declaration)), declaration.queue));
  }
}

}  // namespace

std::vector<std::string_view> known_queue_arguments() {
  std::vector<std::string_view> names(newer_quorum_arguments.begin(), newer_quorum_arguments.end());
  names.emplace_back("x-stream-filter-size-bytes");
  for (const Argument& argument : arguments()) {
    names.push_back(argument.name);
  }
  return names;
}

method::QueueDeclare completed(method::QueueDeclare declaration, QueueType default_type) {
  declaration.durable = declaration.durable && !declaration.exclusive;
  const bool suits_any_type = declaration.durable && !declaration.auto_delete;
  declaration.arguments.try_emplace("x-queue-type", Value{name_of(suits_any_type ? default_type : QueueType::classic)});
  return declaration;
}

QueueType queue_type_of(const method::QueueDeclare& declaration) {
  const auto name = find_as<std::string>(declaration.arguments, "x-queue-type");
  if (name == "quorum") {
    return QueueType::quorum;
  }
  return name == "stream" ? QueueType::stream : QueueType::classic;
}

void check_new_queue(const method::QueueDeclare& declaration) {
  const QueueType type = queue_type_of(declaration);
  const Table& given = declaration.arguments;
  for (const Argument& argument : arguments()) {
    const Value* value = find(given, argument.name);
    if (value != nullptr && !argument.suits(type)) {
      throw AmqpError(ReplyCode::precondition_failed, fmt::format("invalid arg '{}' for {} queue '{}'", argument.name,
                                                                  name_of(type), declaration.queue));
    }
    if (value != nullptr) {
      check_value(argument, argument.name, *value);
    }
  }
  if (given.contains("x-dead-letter-routing-key") && !given.contains("x-dead-letter-exchange")) {
    throw AmqpError(ReplyCode::precondition_failed,
                    "invalid arg 'x-dead-letter-routing-key': it needs the argument x-dead-letter-exchange");
  }
  if (type != QueueType::classic) {
    refuse_if(declaration.auto_delete, "auto-delete", declaration);
    refuse_if(declaration.exclusive, "exclusive-owner", declaration);
    refuse_if(!declaration.durable, "non-durable", declaration);
  }
}

void check_redeclaration(const method::QueueDeclare& existing, const method::QueueDeclare& declaration) {
  const std::string object = fmt::format("queue '{}'", existing.queue);
  const auto check_flag = [&](const char* field, bool method::QueueDeclare::*flag) {
    const Value current{existing.*flag};
    const Value received{declaration.*flag};
    check_same(object, field, &current, &received);
  };
  check_flag("durable", &method::QueueDeclare::durable);
  check_flag("auto_delete", &method::QueueDeclare::auto_delete);
  for (const Argument& argument : arguments()) {
    if (argument.suits(queue_type_of(existing))) {
      check_same(object, argument.name, find(existing.arguments, argument.name),
                 find(declaration.arguments, argument.name));
    }
  }
}

void check_for_version(const method::QueueDeclare& declaration, const method::QueueDeclare* existing,
                       const BrokerConfig& limits) {
  const Table& given = declaration.arguments;
  const QueueType type = queue_type_of(declaration);
  const auto refuse_argument_if = [&](bool is_wrong, std::string_view name) {
    if (is_wrong && given.contains(name)) {
      throw AmqpError(ReplyCode::precondition_failed,
                      fmt::format("invalid arg '{}' for {} queue '{}'", name, name_of(type), declaration.queue));
    }
  };
  for (const std::string_view name : newer_quorum_arguments) {
    if (limits.has_strict_arguments && existing == nullptr) {
      refuse_argument_if(type != QueueType::quorum, name);
      refuse_argument_if(name.ends_with("-timeout") && find_as<std::int64_t>(given, name).value_or(-1) < 0, name);
    } else if (limits.has_strict_arguments && queue_type_of(*existing) == QueueType::quorum) {
      check_same(fmt::format("queue '{}'", existing->queue), name, find(existing->arguments, name), find(given, name));
    }
  }
  if (existing != nullptr) {
    return;
  }
  refuse_argument_if(limits.has_strict_arguments && find_as<std::int64_t>(given, "x-queue-version") == 1,
                     "x-queue-version");
  refuse_argument_if(limits.has_strict_arguments && type != QueueType::stream, "x-stream-filter-size-bytes");
  refuse_argument_if(!limits.classic_queues_take_leader_locator && type == QueueType::classic,
                     "x-queue-leader-locator");

  const bool is_transient = !declaration.durable && !declaration.exclusive && !limits.permits_transient_queues;
  if (type == QueueType::classic &&
      (is_transient || (!limits.permits_master_locator && given.contains("x-queue-master-locator")))) {
    check_new_queue(declaration);
    throw AmqpError(ReplyCode::internal_error,
                    fmt::format("the deprecated feature `{}` is not permitted",
                                is_transient ? "transient_nonexcl_queues" : "queue_master_locator"));
  }
}

void check_policy_value(std::string_view key, const Value& value) {
  static const std::vector<Argument> only_in_policies{
      one_of("x-delayed-retry-type", 0, {"disabled", "all", "failed", "returned"}),
      Argument{"x-delayed-retry-min", 0, Form::integer, 1},
      Argument{"x-delayed-retry-max", 0, Form::integer, 1},
      Argument{"x-consumer-disconnected-timeout", 0, Form::integer},
      Argument{"x-alternate-exchange", 0, Form::text},
      Argument{"x-consumer-timeout", 0, Form::integer},
      Argument{"x-delivery-limit", 0, Form::integer, std::numeric_limits<std::int32_t>::min()}};
  const auto check_among = [&](const auto& candidates) {
    for (const Argument& argument : candidates) {
      if (argument.name.substr(2) == key) {
        check_value(argument, key, value);
      }
    }
  };
  check_among(only_in_policies);
  check_among(arguments());
}

void check_same(const std::string& object, std::string_view field, const Value* current, const Value* received) {
  if (current == nullptr || received == nullptr ? current != received : *current != *received) {
    const auto show = [](const Value* value) { return value != nullptr ? to_string(*value) : "none"; };
    throw AmqpError(ReplyCode::precondition_failed,
                    fmt::format("inequivalent arg '{}' for {}: received {} but current is {}", field, object,
                                show(received), show(current)));
  }
}

}  // namespace brokersim::core
