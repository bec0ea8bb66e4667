#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "sim/jobs/calibration/measurement.hpp"
#include "sim/jobs/calibration/prediction.hpp"

namespace brokersim::calibration {

struct Fit {
  Parameters parameters{};
  /// Relative standard errors, in the order of the parameter table. An undetermined parameter has none.
  std::vector<std::optional<double>> uncertainties;
  /// The prediction of each measurement by a fit that did not see it.
  std::vector<Prediction> held_out;
};

/// Fits the simulator's parameters by least squares. What the measurements cannot determine stays as in `defaults`.
/// `progress` is called with the fraction that is done, and may throw.
Fit fit(const std::vector<Measurement>& measurements, const Parameters& defaults,
        const std::function<void(double)>& progress);

}  // namespace brokersim::calibration
