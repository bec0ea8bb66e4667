#pragma once

#include <atomic>

#include "sim/cli/measure/connection.hpp"
#include "sim/jobs/calibration/measurement.hpp"

namespace brokersim::measure {

using calibration::Load;

/// What one client saw: the time at which each message was done, in that order.
struct Log {
  std::vector<Clock::time_point> done_at;
  /// The confirm latencies of the same messages, for a publisher with confirms.
  std::vector<Clock::duration> latencies;
  std::size_t confirm_frames = 0;
};

/// Each client goes as fast as it can until `stop` is set or it has dealt with `most` messages.
Log publish(Connection& connection, const Load& load, std::size_t most, const std::atomic<bool>& stop);
Log consume(Connection& connection, const Load& load, std::size_t most, const std::atomic<bool>& stop);

}  // namespace brokersim::measure
