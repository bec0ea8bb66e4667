#pragma once

#include "core/queue/queue.hpp"

namespace brokersim {

/// What the broker's work takes, in nanoseconds. Fitted to RabbitMQ 4.2.5 on two cores; see docs/accuracy.md.
///
/// A node takes in messages one at a time, and a flush then takes all that waits. Deliveries leave one at a time too.
struct Profile {
  struct Costs {
    /// Delays the answer, but not the next message.
    Time fixed;
    Time per_message;
    Time per_kib;
    Time per_flush;

    [[nodiscard]] Time of_size(std::uint32_t bytes) const { return per_message + per_kib * bytes / 1024; }
  };

  /// A transient message needs no flush, so the 9 us that the fit gives one are part of `fixed`.
  Costs publish_transient{16'000, 23'100, 1'500, 0};
  Costs publish_persistent{25'000, 22'400, 1'800, 156'000};
  Costs publish_quorum{20'000, 19'000, 3'700, 379'000};
  /// Measured at 1 KiB only. The cost of size is taken to be that of a publish.
  Costs deliver_classic{13'000, 28'200, 1'800, 0};
  Costs deliver_quorum{37'000, 20'800, 3'700, 236'000};

  [[nodiscard]] const Costs& to_publish(const core::Queue& queue, const core::Content& content) const {
    if (queue.type() != core::QueueType::classic) {
      return publish_quorum;
    }
    return content.persistent() && queue.declaration().durable ? publish_persistent : publish_transient;
  }

  [[nodiscard]] const Costs& to_deliver(const core::Queue& queue) const {
    return queue.type() == core::QueueType::classic ? deliver_classic : deliver_quorum;
  }
};

}  // namespace brokersim
