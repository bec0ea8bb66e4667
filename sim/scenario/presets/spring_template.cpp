// The part of the translation that reads the keys of `RabbitTemplate`.

#include <fmt/format.h>

#include "sim/scenario/presets/spring_translation.hpp"
#include "sim/scenario/presets/spring_values.hpp"

namespace brokersim::spring {

void Translation::read_template() {
  for (const auto& [name, key] : {std::pair{"exchange", "exchange"}, std::pair{"routing-key", "routing_key"}}) {
    if (const auto given = reader_.client.find(key) == nullptr ? take(std::string("template.") + name) : std::nullopt) {
      set(*given, key, given->value);
    }
    dismiss(std::string("template.") + name, "");
  }
  if (const auto declares = take("dynamic")) {
    set(*declares, "declare", flag_of(*declares) ? "true" : "false");
  }
  read_confirms();
  read_returns(take("template.mandatory"));
}

void Translation::read_sending() {
  read_retry("template.retry.", "retry");
  if (const auto patience = take("channel-rpc-timeout"); patience && duration_of(*patience) > 0) {
    set(*patience, "confirm.timeout", time_text(duration_of(*patience)), "{when: {confirm.strategy: transaction}}");
  }
  const std::int64_t callers = written_count("callers", 1);
  std::int64_t channels = callers;
  const auto timeout = take("cache.channel.checkout-timeout");
  if (timeout && duration_of(*timeout) > 0) {
    const auto size = take("cache.channel.size");
    channels = size ? integer_of(*size, 1, 2047) : 25;
    set(size ? *size : *timeout, "channel_pool", std::to_string(channels));
    if (callers > channels) {
      require(*timeout, "fails a caller that gets no channel in time, and in a run it waits for ever", "channel_pool");
    }
  }
  check_channels(std::min(callers, written_count("channel_pool", channels)));
  dismiss("cache.channel.size", "has no effect on the number of channels without checkout-timeout");
}

std::optional<Property> Translation::confirm_type() const {
  if (const Property* type = keys_.find("publisher-confirm-type"); type != nullptr && !type->value.empty()) {
    const std::string word =
        word_of({type->name, environment_.value_of(*type), type->where}, {"none", "simple", "correlated"});
    return word == "none" ? std::nullopt : std::optional(Property{type->name, word, type->where});
  }
  const Property* flag = keys_.find("publisher-confirms");
  if (flag == nullptr || flag->value.empty() || !flag_of({flag->name, environment_.value_of(*flag), flag->where})) {
    return std::nullopt;
  }
  if (reader_.boot_version == 2) {
    environment_.note(*flag,
                      "counts up to Spring Boot 2.2, and so it does here. From 2.3 on it has no effect: for such "
                      "a release, set confirm.strategy: none");
  }
  return Property{flag->name, "correlated", flag->where};
}

void Translation::read_confirms() {
  const auto type = confirm_type();
  const std::string confirms = type ? type->value : "none";
  dismiss("publisher-confirm", "");
  const bool chooses = presets::value_at(reader_.client, "confirm.strategy") != nullptr;
  if (confirms == "correlated") {
    set(*type, "confirm.strategy", "async");
    if (!chooses) {
      environment_.note(*type,
                        "has an effect only if the code looks at the confirms. The run assumes that it does, "
                        "without waiting. If it waits for each, set confirm.strategy: single");
    }
  } else if (confirms == "simple" && !chooses) {
    environment_.note(*type,
                      "has no effect unless the code calls waitForConfirms. If it does, set confirm.strategy to "
                      "single or batch");
  }
}

void Translation::read_returns(const std::optional<Property>& own) {
  const auto returns = take("publisher-returns");
  const std::string confirms = confirm_type().value_or(Property{}).value;
  const bool listens = returns && flag_of(*returns);
  const auto& mandatory = own ? own : returns;
  if (!mandatory) {
    return;
  }
  set(*mandatory, "mandatory", flag_of(*mandatory) ? "true" : "false");
  if (!flag_of(*mandatory)) {
    if (listens) {
      environment_.note(*returns, "has no effect: template.mandatory is false, so nothing is returned");
    }
  } else if (!listens && confirms != "correlated") {
    set(*mandatory, "on_return", "ignore");
    environment_.note(*mandatory, "has no effect without publisher-returns: no return reaches the code");
  } else if (reader_.client.find("mandatory") == nullptr) {
    environment_.note(*mandatory,
                      "has an effect only with a ReturnsCallback, or CorrelationData on each send. The run assumes "
                      "one. If there is neither, set mandatory: false");
  }
}

}  // namespace brokersim::spring
