#pragma once

#include <Eigen/Core>
#include <functional>
#include <vector>

#include "sim/jobs/calibration/prediction.hpp"

namespace brokersim::calibration {

/// The logarithms of the parameters, in the order of their table.
using Point = Eigen::VectorXd;

Point point_of(const Parameters& parameters);
Parameters parameters_at(const Point& point);

/// How far the simulator is from the measurements: for each figure, the weighted logarithm of their ratio.
class Objective {
 public:
  /// `on_step` is called between simulations and may throw.
  Objective(const std::vector<Measurement>& measurements, std::function<void()> on_step);

  [[nodiscard]] Eigen::Index size() const { return static_cast<Eigen::Index>(figures_.size()); }
  [[nodiscard]] std::size_t row_of(Eigen::Index residual) const {
    return figures_[static_cast<std::size_t>(residual)].row;
  }

  [[nodiscard]] std::vector<Prediction> predict(const Point& point) const;
  [[nodiscard]] Eigen::VectorXd residuals(const Point& point) const;
  /// Takes finite differences from `residuals`. `step` is large, since simulated figures move in small jumps.
  [[nodiscard]] Eigen::MatrixXd slopes(const Point& point, const Eigen::VectorXd& residuals, double step) const;

 private:
  struct Figure {
    std::size_t row;
    double Prediction::*predicted;
    double measured;
    double weight;

    [[nodiscard]] double residual(const Prediction& prediction) const;
  };

  /// Predicts only the rows that have all of `needs`; the others are left at 0.
  [[nodiscard]] std::vector<Prediction> predict(const Point& point, unsigned needs) const;

  std::vector<Replica> replicas_;
  std::vector<unsigned> traits_;
  std::vector<Figure> figures_;
  std::function<void()> on_step_;
};

}  // namespace brokersim::calibration
