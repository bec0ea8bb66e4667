#pragma once

#include <cstdint>

namespace brokersim {

/// What a fault caught, in messages: what was under way when it struck, and what was sent into it while it lasted.
struct Exposure {
  /// Messages that were sent, and not yet routed or not yet confirmed. A crash catches unsent messages too.
  std::uint64_t publishes = 0;
  /// Held by queues and not delivered.
  std::uint64_t queued = 0;
  /// Delivered, and not yet handled or not yet settled.
  std::uint64_t deliveries = 0;

  [[nodiscard]] bool is_empty() const { return publishes + queued + deliveries == 0; }
};

}  // namespace brokersim
