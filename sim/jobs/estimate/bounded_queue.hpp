#pragma once

#include <vector>

#include "sim/world/deployment.hpp"

namespace brokersim::theory {

/// A queue with a length limit, in the long run.
struct QueueEstimate {
  double offered_per_second = 0;
  double overflow_chance = 0;
  double mean_ready = 0;
  /// The share of the time with 0, 1, ... messages ready.
  std::vector<double> ready;
};

/// Assumes Poisson arrivals, and workers that take one message at a time for an exponential time. Throws Misfit.
QueueEstimate estimate_queue(Deployment& deployment, const core::Queue& queue);

}  // namespace brokersim::theory
