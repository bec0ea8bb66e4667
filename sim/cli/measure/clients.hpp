#pragma once

#include <atomic>

#include "sim/cli/measure/connection.hpp"
#include "sim/jobs/calibration/measurement.hpp"

namespace brokersim::measure {

using calibration::Load;

/// What one client saw: a moment for each message, in the order in which they were dealt with.
struct Log {
  std::vector<Clock::time_point> done_at;
  /// Of a publisher with confirms, for the same messages.
  std::vector<Clock::duration> latencies;
  std::size_t confirm_frames = 0;
};

/// Each goes as fast as it can until `stop` is set or it has dealt with `most` messages.
Log publish(Connection& connection, const Load& load, std::size_t most, const std::atomic<bool>& stop);
Log consume(Connection& connection, const Load& load, std::size_t most, const std::atomic<bool>& stop);

}  // namespace brokersim::measure
