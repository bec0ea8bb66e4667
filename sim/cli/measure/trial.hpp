#pragma once

#include "sim/cli/measure/clients.hpp"

namespace brokersim::measure {

/// What one run of a load gave. A figure that the load does not have is 0.
struct Trial {
  double rtt_ms = 0;
  double per_second = 0;
  double delivered_per_second = 0;
  double p50_ms = 0;
  double p99_ms = 0;
  double per_confirm_frame = 0;
};

/// The most that a run puts into the broker, counting a message once for each queue.
inline constexpr std::size_t most_bytes = std::size_t{128} << 20U;
inline constexpr std::size_t most_messages = 250'000;

/// Throws InputError if a few windows of each publisher would not fit within `most_bytes` and `most_messages`.
void check_bounds(const Load& load);
Trial run_trial(const Endpoint& endpoint, const Load& load, Clock::duration length);

}  // namespace brokersim::measure
