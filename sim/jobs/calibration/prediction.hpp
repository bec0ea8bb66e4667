#pragma once

#include <optional>

#include "sim/jobs/calibration/measurement.hpp"
#include "sim/scenario/scenario.hpp"

namespace brokersim::calibration {

struct Prediction {
  double per_second = 0;
  double delivered_per_second = 0;
  double p50_ms = 0;
  double p99_ms = 0;
};

/// A measurement's load as a scenario, for the same simulator that `run` uses.
class Replica {
 public:
  explicit Replica(const Measurement& measurement);

  /// Safe to call from several threads.
  [[nodiscard]] Prediction predict(const Parameters& parameters) const;

 private:
  Scenario scenario_;
  bool drains_;
};

}  // namespace brokersim::calibration
