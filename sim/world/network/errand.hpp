#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/amqp/error.hpp"
#include "core/support/time.hpp"

namespace brokersim {

/// A step for which a channel calls a queue or the metadata store, and does nothing else until it has the answer.
struct Errand {
  enum class Kind : std::uint8_t {
    /// The queue is declared, and then its bindings.
    declare,
    consume,
    /// The channel's first publish to a quorum queue registers it there.
    register_publisher,
    /// A real program binds, unbinds, deletes, or declares a new exchange.
    change_metadata,
  };

  Kind kind{};
  std::string queue;
  /// A real program declares its bindings one by one.
  bool with_bindings = true;
};

/// Why an errand gets no answer for now.
struct Hindrance {
  std::string reason;
  /// When the broker gives the errand up, if nothing changes.
  Time times_out_at = never;
  /// What it then closes the channel or its connection with. Without one, it nacks the publish.
  std::optional<core::AmqpError> error{};
};

}  // namespace brokersim
