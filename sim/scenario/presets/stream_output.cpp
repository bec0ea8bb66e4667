// The part of the translation that reads an output binding of Spring Cloud Stream.

#include <fmt/format.h>

#include "core/support/pattern.hpp"
#include "sim/scenario/presets/spring_translation.hpp"
#include "sim/scenario/presets/spring_values.hpp"

namespace brokersim::spring {
namespace {

/// The key that the output gives every message, without the partition, or else the expression that decides it.
struct OutputKey {
  Property origin;
  std::optional<std::string> text;
};

OutputKey routing_key_of(const StreamBinding& output) {
  static const Pattern literal(R"(^('[^']*'|"[^"]*")$)");
  if (const auto expression = output.rabbit("routing-key-expression")) {
    const std::string& text = expression->value;
    return {*expression, literal.found_in(text) ? std::optional(text.substr(1, text.size() - 2)) : std::nullopt};
  }
  const auto key = output.rabbit("routing-key");
  return {key.value_or(output.origin()), key ? key->value : output.destinations().front()};
}

void check_sender(const StreamBinding& output) {
  if (const auto type = output.rabbit("producer-type"); type && canonical(type->value) != "amqp") {
    throw InputError(type->where, shown_name(*type) + ": streams are not modelled");
  }
  if (const auto batches = output.rabbit("batching-enabled"); batches && flag_of(*batches)) {
    throw not_modelled(*batches, "keeps messages in memory, and sends several as one");
  }
}

std::string persistence_of(const StreamBinding& output) {
  const auto mode = output.rabbit("delivery-mode");
  return !mode || word_of(*mode, {"persistent", "nonpersistent"}) == "persistent" ? "true" : "false";
}

bool is_whole_number(const std::string& text) { return text.find_first_not_of("0123456789") == std::string::npos; }

}  // namespace

void Translation::read_output(const StreamBinding& output) {
  check_sender(output);
  set(output.origin(), "exchange", output.exchange_for(output.destinations().front()));
  read_declarations(output);
  read_routing_key(output);
  set(output.rabbit("delivery-mode").value_or(output.origin()), "persistent", persistence_of(output));
  if (const auto delay = output.rabbit("delay-expression"); delay && is_whole_number(delay->value)) {
    set(*delay, "headers.x-delay", delay->value);
  } else if (delay && !is_written("classes.headers.x-delay")) {
    require(*delay, "works out the delay from each message", "headers.x-delay");
  }
  if (const auto patterns = output.rabbit("header-patterns");
      patterns && patterns->value != "*" && (is_written("headers") || is_written("classes.headers"))) {
    throw not_modelled(*patterns, "may keep back headers that the scenario gives");
  }
  if (const auto starts = output.common("auto-startup"); starts && !flag_of(*starts)) {
    require(*starts, "leaves it to the code when the binding starts", "start");
  }
  if (const auto compresses = output.rabbit("compress"); compresses && flag_of(*compresses)) {
    environment_.note(*compresses, "is not modelled: the publisher's `size` is that of the compressed body");
  }
  if (const auto poller = output.entries("poller", false); !poller.empty() && !is_written("rate")) {
    require(poller.begin()->second, "says how often the supplier is asked, but not how often it has a message", "rate");
  }
  read_error_channel(output);
  for (const char* key : {"template.exchange", "template.routing-key", "template.mandatory", "dynamic"}) {
    dismiss(key, "has no effect on a binding of Spring Cloud Stream, which has keys of its own");
  }
}

void Translation::read_declarations(const StreamBinding& output) {
  if (const auto declares = output.rabbit("declare-exchange"); declares && !flag_of(*declares)) {
    set(*declares, "declare", "false");
  }
  if (const auto groups = output.common("required-groups"); groups && output.rabbit_flag("bind-queue", true)) {
    set(*groups, "declare_queues", list_of(output.queues({}), groups->where), "{unless: {declare: ['false']}}");
  }
}

void Translation::read_routing_key(const StreamBinding& output) {
  if (is_written("routing_key") || is_written("classes.routing_key")) {
    return;
  }
  const auto [origin, key] = routing_key_of(output);
  const std::optional<std::int64_t> partitions = output.partition_count();
  if (!key || (partitions && is_written("classes"))) {
    require(origin, "works out the routing key from each message", "routing_key");
  } else if (!partitions) {
    set(origin, "routing_key", key);
  } else {
    const Property count = output.common("partition-count").value_or(origin);
    DocumentNode classes{.kind = DocumentNode::Kind::list};
    for (std::int64_t index = 0; index < *partitions; ++index) {
      DocumentNode& added =
          classes.items.emplace_back(DocumentNode{.kind = DocumentNode::Kind::map, .where = count.where});
      for (const auto& [name, start] :
           {std::pair<const char*, std::string>{"name", "partition"}, {"routing_key", *key}}) {
        added.items.push_back({.kind = DocumentNode::Kind::scalar,
                               .key = name,
                               .text = fmt::format("{}-{}", start, index),
                               .where = count.where});
      }
    }
    set(count, "classes", std::move(classes), "{}");
    if (*partitions > 1) {
      environment_.note(count,
                        "is taken to spread the messages evenly. For another mix, write `classes` with routing keys");
    }
  }
}

// Confirms and returns reach the code only through the error channel, or through the header that the sender waits on.
void Translation::read_error_channel(const StreamBinding& output) {
  if (const auto transacts = output.rabbit("transacted"); transacts && flag_of(*transacts)) {
    set(*transacts, "confirm.strategy", "transaction");
    set(*transacts, "confirm.window", "1", "{unless_written: [confirm.strategy]}");
  }
  const auto has_channel = output.common("error-channel-enabled");
  if ((has_channel && flag_of(*has_channel)) || output.rabbit_flag("use-confirm-header")) {
    read_confirms();
    read_returns(std::nullopt);
  } else {
    dismiss("publisher-", "has no effect on a binding without error-channel-enabled or use-confirm-header");
  }
}

void Translation::read_result(const StreamBinding& output) {
  if (is_written("handler.publish") || is_written("classes.publish")) {
    return;
  }
  const std::string exchange = output.exchange_for(output.destinations().front());
  const std::vector<Topology::Binding>& bindings = reader_.topology.bindings;
  if (std::none_of(bindings.begin(), bindings.end(),
                   [&](const Topology::Binding& binding) { return binding.declaration.source == exchange; })) {
    environment_.note(
        output.origin(),
        fmt::format("is where the function's results go. They are not followed, as nothing in the scenario "
                    "is bound to '{}'",
                    exchange));
    return;
  }
  check_sender(output);
  const auto [origin, key] = routing_key_of(output);
  const auto delay = output.rabbit("delay-expression");
  if (!key || output.partition_count() || (delay && !is_whole_number(delay->value))) {
    require(key && delay ? *delay : origin, "depends on each of the function's results", "handler.publish");
  }
  set(output.origin(), "handler.publish.exchange", exchange);
  set(origin, "handler.publish.routing_key", key);
  set(output.rabbit("delivery-mode").value_or(output.origin()), "handler.publish.persistent", persistence_of(output));
  if (delay) {
    set(*delay, "handler.publish.headers.x-delay", delay->value);
  }
  if (const auto transacts = output.rabbit("transacted"); transacts && flag_of(*transacts)) {
    set(*transacts, "handler.publish.confirm", "true");
  }
}

}  // namespace brokersim::spring
