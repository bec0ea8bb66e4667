#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "core/amqp/content.hpp"
#include "core/limits.hpp"
#include "core/queue/queue_type.hpp"

namespace brokersim::core {

inline constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

enum class Overflow : std::uint8_t { drop_head, reject_publish, reject_publish_dlx };

/// What a queue's arguments, its policy and the broker's defaults come to.
struct QueueSettings {
  Time message_ttl = never;
  Time expires = never;
  Time consumer_timeout = never;
  std::uint64_t max_length = unlimited;
  std::uint64_t max_bytes = unlimited;
  std::uint64_t delivery_limit = unlimited;
  Overflow overflow = Overflow::drop_head;
  bool at_least_once = false;
  bool single_active_consumer = false;
  std::uint8_t max_priority = 0;
  std::optional<DeadLetterAddress> dead_letters;

  [[nodiscard]] bool has_length_limit() const { return max_length != unlimited || max_bytes != unlimited; }
};

QueueSettings resolve_settings(QueueType type, const Table& arguments, const Table& policy, const Limits& limits);

}  // namespace brokersim::core
