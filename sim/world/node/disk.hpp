#pragma once

#include "core/support/time.hpp"
#include "sim/scenario/distribution.hpp"

namespace brokersim {

/// What faults have done to a node's disk.
struct Disk {
  /// No write completes before this time.
  Time stalled_until = 0;
  Time slow_until = 0;
  Distribution slowness;
};

}  // namespace brokersim
