// The names of Spring Cloud Stream's keys, from its property classes of 1.3 to 5.0 and those of its rabbit binder.

#include <fmt/format.h>

#include <algorithm>

#include "sim/scenario/presets/stream_binding.hpp"

namespace brokersim::spring {
namespace {

constexpr const char* general_keys = "destination, group, binder, content-type, error-handler-definition";

constexpr const char* consumer_keys =
    "auto-startup, concurrency, partitioned, instance-count, instance-index, instance-index-list, max-attempts, "
    "back-off-initial-interval, back-off-max-interval, back-off-multiplier, default-retryable, retry-template-name, "
    "retryable-exceptions, header-mode, use-native-decoding, multiplex, batch-mode";

constexpr const char* producer_keys =
    "auto-startup, partition-key-expression, partition-key-extractor-name, partition-key-extractor-class, "
    "partition-selector-name, partition-selector-class, partition-selector-expression, partition-count, "
    "required-groups, header-mode, use-native-encoding, error-channel-enabled, poller, "
    "dynamic-partition-updates-enabled";

constexpr const char* dead_letter_queue_keys =
    "dead-letter-queue-name, dead-letter-exchange-type, declare-dlx, dlq-ttl, dlq-expires, dlq-max-length, "
    "dlq-max-length-bytes, dlq-max-priority, dlq-dead-letter-exchange, dlq-dead-letter-routing-key, dlq-lazy, "
    "dlq-overflow-behavior, dlq-binding-arguments, dlq-quorum.enabled, dlq-quorum.initial-group-size, "
    "dlq-quorum.delivery-limit, dlq-single-active-consumer";

constexpr const char* topology_keys_of_binder =
    "exchange-type, declare-exchange, exchange-durable, exchange-auto-delete, delayed-exchange, "
    "queue-name-group-only, bind-queue, binding-routing-key, binding-routing-key-delimiter, ttl, expires, max-length, "
    "max-length-bytes, max-priority, dead-letter-exchange, dead-letter-routing-key, auto-bind-dlq, prefix, lazy, "
    "overflow-behavior, queue-binding-arguments, quorum.enabled, quorum.initial-group-size, quorum.delivery-limit, "
    "single-active-consumer, transacted, batch-size, header-patterns, request-header-patterns, reply-header-patterns, "
    "super-stream, stream-stream-message-converter-bean-name";

constexpr const char* rabbit_consumer_keys =
    "acknowledge-mode, max-concurrency, prefetch, tx-size, durable-subscription, republish-to-dlq, "
    "republish-delivey-mode, requeue-rejected, recovery-interval, exclusive, missing-queues-fatal, "
    "queue-declaration-retries, failed-declaration-retry-interval, consumer-tag-prefix, frame-max-headroom, "
    "container-type, anonymous-group-prefix, enable-batching, receive-timeout, consumer-priority, queue-max-priority";

constexpr const char* rabbit_producer_keys =
    "compress, batching-enabled, batch-buffer-limit, batch-timeout, batching-strategy-bean-name, delivery-mode, "
    "delay-expression, routing-key, routing-key-expression, confirm-ack-channel, use-confirm-header, producer-type, "
    "stream-message-converter-bean-name, alternate-exchange.name, alternate-exchange.exists, alternate-exchange.type, "
    "alternate-exchange.binding.queue, alternate-exchange.binding.routing-key";

std::vector<std::string> known_stream_keys(bool is_rabbits, bool is_input) {
  const std::string own = is_rabbits ? fmt::format("{}, {}, {}", is_input ? rabbit_consumer_keys : rabbit_producer_keys,
                                                   topology_keys_of_binder, dead_letter_queue_keys)
                          : is_input ? consumer_keys
                                     : producer_keys;
  std::vector<std::string> keys = split_list(is_rabbits ? "" : general_keys);
  for (const std::string& key : split_list(own)) {
    keys.push_back((is_input ? "consumer." : "producer.") + key);
  }
  return keys;
}

bool is_at_or_below(const std::string& name, const std::string& key) {
  return name == canonical(key) || name.starts_with(canonical(key) + ".");
}

}  // namespace

void StreamBinding::note_unread_keys() const {
  for (const bool is_rabbits : {false, true}) {
    const Environment& environment = is_rabbits ? this->environment() : *application_;
    const std::vector<std::string> known = known_stream_keys(is_rabbits, is_input_);
    for (const std::string& section : sections(is_rabbits)) {
      for (const auto& entry : environment.below(section)) {
        const std::string& name = entry.first;
        const bool is_for_other_role = name.starts_with(is_input_ ? "producer." : "consumer.");
        if (entry.second->value.empty() || (is_for_other_role && section.ends_with(".default")) ||
            std::any_of(known.begin(), known.end(),
                        [&](const std::string& key) { return is_at_or_below(name, key); })) {
          continue;
        }
        std::string meant = likely_meant(name, known);
        meant = meant.empty() ? "" : fmt::format("{}.{}", section, meant);
        for (const bool is_in_rabbits : {false, true}) {
          for (const std::string& key : known_stream_keys(is_in_rabbits, is_input_)) {
            if (canonical(key.substr(key.rfind('.') + 1)) == name.substr(name.rfind('.') + 1)) {
              meant = fmt::format("{}.{}", sections(is_in_rabbits).front(), key);
            }
          }
        }
        environment.note(*entry.second,
                         is_for_other_role ? fmt::format("has no effect: {} is a {}", name_, role())
                         : meant.empty()
                             ? "has no effect: Spring has no such key"
                             : fmt::format("has no effect: Spring has no such key. Did you mean {}?", meant));
      }
    }
  }
  if (!rabbit_flag("auto-bind-dlq")) {
    for (const std::string& key : split_list(dead_letter_queue_keys)) {
      if (const auto given = rabbit(key)) {
        environment().note(*given, "has no effect without auto-bind-dlq: true");
      }
    }
    if (const auto given = rabbit("dead-letter-exchange")) {
      environment().note(*given, "does not become an argument of the queue without auto-bind-dlq: true");
    }
  }
  for (const char* key : {"quorum.delivery-limit", "quorum.initial-group-size"}) {
    if (const auto given = rabbit(key); given && !rabbit_flag("quorum.enabled")) {
      environment().note(*given, "has no effect without quorum.enabled: true");
    }
  }
}

void note_stray_stream_keys(const Environment& application) {
  static const std::vector<std::string> known = split_list(
      "bindings, default, binders, default-binder, function, instance-count, instance-index, instance-index-list, "
      "input-bindings, output-bindings, source, dynamic-destinations, dynamic-destination-cache-size, "
      "binding-retry-interval, poller, pollable-source, metrics, schema, schema-registry-client, "
      "override-cloud-connectors, sendto, kafka, rabbit.bindings, rabbit.default, rabbit.binder");
  for (const auto& entry : application.below("spring.cloud.stream")) {
    if (!entry.second->value.empty() && std::none_of(known.begin(), known.end(), [&](const std::string& key) {
          return is_at_or_below(entry.first, key);
        })) {
      application.note(*entry.second,
                       "has no effect: neither Spring Cloud Stream nor its rabbit binder has such a key");
    }
  }
}

}  // namespace brokersim::spring
