#pragma once

#include <cstdint>

#include "core/support/time.hpp"

namespace brokersim::core {

/// Settings of rabbitmq.conf, with the defaults of 4.2.
struct Limits {
  Time consumer_timeout = 30 * minute;
  Time channel_tick_interval = minute;
  Time dead_letter_retry_interval = 3 * minute;
  std::uint32_t max_message_size = 16U << 20U;
  /// For quorum queues that set none. Negative: no limit.
  std::int64_t default_delivery_limit = 20;
};

}  // namespace brokersim::core
