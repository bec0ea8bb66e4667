#pragma once

#include <cstdint>
#include <string>

#include "core/support/pinned.hpp"
#include "core/support/time.hpp"

namespace brokersim {

/// The user's own code in place of a handler's `time`, `failure_rate` and `fail_first`.
class HandlerFunction : Pinned {
 public:
  struct Call {
    std::string message;
    std::string message_class;
    /// Counts from 1, over all calls for this message from this queue.
    std::uint32_t attempt;
    Time now;
  };

  struct Reply {
    Time time;
    bool fails;
  };

  virtual ~HandlerFunction() = default;

  /// An exception from the call ends the run.
  [[nodiscard]] virtual Reply call(const Call& call) const = 0;
};

}  // namespace brokersim
