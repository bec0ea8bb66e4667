#pragma once

#include <map>
#include <string>

#include "sim/world/deployment.hpp"

namespace brokersim::theory {

/// What becomes of a message that enters one queue.
struct PathEstimate {
  double calls = 0;
  double deliveries = 0;
  /// The chance of each ending: `processed`, `parked`, `stuck`, `looping` and `lost`.
  std::map<std::string, double> endings;
};

/// Follows retries, requeues, dead-lettering and handlers' publishes as an absorbing chain. Throws Misfit.
PathEstimate estimate_path(Deployment& deployment, std::uint32_t kind, const core::Queue& queue,
                           const core::Content& content);

}  // namespace brokersim::theory
