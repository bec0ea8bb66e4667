#pragma once

#include <algorithm>

#include "core/support/time.hpp"

namespace brokersim {

/// Linux gives up on a peer that acknowledges nothing after this long, with tcp_retries2 at its default.
inline constexpr Time tcp_timeout = 925 * second;

/// How long a connection stalls when its packets are dropped for `outage`. Linux sends a probe and then retransmits,
/// each after its least timeout, and from then on doubles the wait.
constexpr Time stall_after(Time outage) {
  constexpr Time least_timeout = 204 * millisecond;
  Time elapsed = outage > 0 ? least_timeout : 0;
  for (Time wait = least_timeout; elapsed < std::min(outage, tcp_timeout); wait = std::min(2 * wait, 2 * minute)) {
    elapsed += wait;
  }
  return std::max(elapsed, outage);
}

}  // namespace brokersim
