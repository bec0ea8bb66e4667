#pragma once

#include <queue>
#include <vector>

#include "sim/scenario/consumer_spec.hpp"
#include "sim/world/clients/peak_rate.hpp"

namespace brokersim {

/// A service that handlers call. It serves calls in order and cancels none, so each call's end is known at its start.
class Downstream {
 public:
  struct Answer {
    Time at;
    bool is_success;
    /// The service does the work, even if the caller no longer waits.
    bool has_effect;
  };

  struct Statistics {
    std::uint64_t calls = 0;
    std::uint64_t refused = 0;
    std::uint64_t timed_out = 0;
    Time longest_wait = 0;
    PeakRate rate;
  };

  explicit Downstream(const DownstreamSpec& spec);

  [[nodiscard]] const std::string& name() const { return spec_.name; }
  [[nodiscard]] const Statistics& statistics() const { return statistics_; }
  /// Whether every call is bound to fail: the service is down for good, or never answers within the timeout.
  [[nodiscard]] bool always_fails() const { return down_until_ >= forever || is_too_slow_; }
  /// About how many calls wait for a free server.
  [[nodiscard]] std::uint64_t waiting(Time now) const;

  /// `refused_calls` counts those that meet the outage.
  void go_down(Time until, std::uint64_t& refused_calls);
  Answer call(Time now, Dice dice);

 private:
  Answer serve(Time now, Dice dice);

  const DownstreamSpec& spec_;
  bool is_too_slow_;
  Time down_until_ = 0;
  std::uint64_t* refused_calls_ = nullptr;
  /// When each server that is in use becomes free.
  std::priority_queue<Time, std::vector<Time>, std::greater<>> busy_until_;
  Statistics statistics_;
};

}  // namespace brokersim
