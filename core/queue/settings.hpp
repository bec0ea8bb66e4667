#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>

#include "core/amqp/content.hpp"
#include "core/broker_config.hpp"
#include "core/queue/queue_type.hpp"

namespace brokersim::core {

inline constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

enum class Overflow : std::uint8_t { drop_head, reject_publish, reject_publish_dlx };

/// How long a quorum queue holds back a message that was returned to it.
struct DelayedRetry {
  bool after_failure = false;
  /// The delay applies after a nack, a recover or a timeout.
  bool after_return = false;
  Time min = 0;
  Time max = 0;

  /// Returns 0 if no delay applies.
  [[nodiscard]] Time delay(bool has_failed, std::uint32_t failures) const {
    if (!(has_failed ? after_failure : after_return)) {
      return 0;
    }
    const Time steps = std::max<Time>(failures, 1);
    return steps > max / min ? max : steps * min;
  }
};

/// The effective settings that follow from a queue's arguments, its policy and the broker's defaults.
struct QueueSettings {
  Time message_ttl = never;
  Time expires = never;
  Time consumer_timeout = never;
  Time consumer_disconnected_timeout = 0;
  std::uint64_t max_length = unlimited;
  std::uint64_t max_bytes = unlimited;
  std::uint64_t delivery_limit = unlimited;
  Overflow overflow = Overflow::drop_head;
  bool at_least_once = false;
  bool single_active_consumer = false;
  bool nacks_count = true;
  /// Only a classic queue of version 1 has a journal.
  bool has_journal = false;
  std::uint8_t max_priority = 0;
  DelayedRetry delayed_retry;
  std::optional<DeadLetterAddress> dead_letters;

  /// Whether the delivery limit stops a message that is requeued again and again, by basic.reject or basic.nack.
  [[nodiscard]] bool limits_requeues(bool by_reject) const {
    return delivery_limit != unlimited && (by_reject || nacks_count);
  }
  [[nodiscard]] bool has_length_limit() const { return max_length != unlimited || max_bytes != unlimited; }
};

QueueSettings resolve_settings(QueueType type, const Table& arguments, const Table& policy, const BrokerConfig& limits);

}  // namespace brokersim::core
