#include "sim/jobs/calibration/fit.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/jobs/calibration/objective.hpp"

namespace brokersim::calibration {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Beyond this a residual counts linearly (Huber), so that one spoiled run cannot drag the fit.
constexpr double outlier_bound = 0.12;
/// Measurements are never taken to be better than this, however well a few of them fit.
constexpr double least_noise = 0.05;
/// A parameter is undetermined if the standard error of its logarithm is larger.
constexpr double largest_uncertainty = 0.4;
/// A weak pull towards the defaults, which keeps a step finite where the data say nothing.
constexpr double pull = 0.03;
constexpr std::size_t most_folds = 5;

struct Solution {
  Point point;
  VectorXd residuals;
};

/// Levenberg-Marquardt on some of the residuals and some of the parameters. The masks `used_` and `free_` hold 1 for
/// those, and 0 for the rest.
class Solver {
 public:
  Solver(const Objective& objective, const Point& defaults, VectorXd used)
      : objective_(objective), defaults_(defaults), used_(std::move(used)), free_(VectorXd::Ones(defaults.size())) {}

  /// Steps along these slopes for as long as the cost falls. Returns the fraction of the cost that was removed.
  double descend(Solution& solution, const MatrixXd& slopes) const {
    constexpr int most_tries = 6;
    const double initial = cost(solution);
    double damping = 0;
    for (int tries = 0; tries < most_tries; ++tries) {
      const Point change = step(solution, slopes, damping);
      const Solution next = evaluate(solution.point + change);
      const double gain = 1 - cost(next) / cost(solution);
      if (gain > 0) {
        solution = next;
      }
      if (std::abs(gain) < 0.01 || change.lpNorm<Eigen::Infinity>() < 0.005) {
        break;
      }
      damping = gain > 0 ? damping / 4 : std::max(4 * damping, 0.1);
    }
    return initial > 0 ? 1 - cost(solution) / initial : 0;
  }

  /// Parameters are held one at a time: of two that only show together, one can be fitted once the other is held.
  void hold_undetermined(const Solution& solution, const MatrixXd& slopes) {
    Index worst = 0;
    while (uncertainties(solution, slopes).maxCoeff(&worst) > largest_uncertainty) {
      free_[worst] = 0;
    }
  }

  /// A parameter that is held has an uncertainty of 0.
  [[nodiscard]] VectorXd uncertainties(const Solution& solution, const MatrixXd& slopes) const {
    const VectorXd weights = robust_weights(solution.residuals);
    const double freedom = std::max(used_.sum() - free_.sum(), used_.sum() / 2);
    const double noise = std::max(least_noise, std::sqrt(weights.dot(solution.residuals.cwiseAbs2()) / freedom));
    const MatrixXd identity = MatrixXd::Identity(free_.size(), free_.size());
    const MatrixXd covariance = (information(slopes, weights) + pull * pull * identity).ldlt().solve(identity);
    return noise * covariance.diagonal().cwiseSqrt().cwiseProduct(free_);
  }

  [[nodiscard]] bool is_free(Index parameter) const { return free_[parameter] > 0; }

  /// Evaluates the point with the held parameters at their defaults, and all parameters within their bounds.
  [[nodiscard]] Solution evaluate(const Point& point) const {
    const Point allowed = point_of(parameters_at(defaults_ + (point - defaults_).cwiseProduct(free_)));
    return {allowed, objective_.residuals(allowed)};
  }

 private:
  [[nodiscard]] VectorXd robust_weights(const VectorXd& residuals) const {
    return used_.array() * outlier_bound / residuals.array().abs().max(outlier_bound);
  }

  [[nodiscard]] MatrixXd information(const MatrixXd& slopes, const VectorXd& weights) const {
    const MatrixXd scaled = weights.cwiseSqrt().asDiagonal() * slopes * free_.asDiagonal();
    return scaled.transpose() * scaled;
  }

  [[nodiscard]] double cost(const Solution& solution) const {
    const Eigen::ArrayXd size = solution.residuals.array().abs();
    const Eigen::ArrayXd inner = size.min(outlier_bound);
    return (used_.array() * inner * (2 * size - inner)).sum() +
           pull * pull * (solution.point - defaults_).squaredNorm();
  }

  [[nodiscard]] Point step(const Solution& solution, const MatrixXd& slopes, double damping) const {
    const VectorXd weights = robust_weights(solution.residuals);
    MatrixXd normal = information(slopes, weights);
    normal.diagonal().array() += pull * pull + damping * weights.sum() / used_.sum();
    const VectorXd gradient =
        slopes.transpose() * weights.cwiseProduct(solution.residuals) + pull * pull * (solution.point - defaults_);
    const Point change = -normal.ldlt().solve(gradient.cwiseProduct(free_));
    // The slopes say little about a point more than a factor of e away.
    return change.cwiseMin(1).cwiseMax(-1);
  }

  const Objective& objective_;
  const Point& defaults_;
  VectorXd used_;
  VectorXd free_;
};

/// The slopes belong to the simulator and not to the measured figures, so the folds share them. Each fold starts from
/// the defaults and decides for itself what it can determine.
std::vector<Prediction> cross_validate(const Objective& objective, std::size_t rows, const Solution& start,
                                       const Solution& whole, const MatrixXd& slopes) {
  const std::size_t folds = std::min(rows, most_folds);
  std::vector<Prediction> held_out(rows);
  for (std::size_t fold = 0; fold < folds; ++fold) {
    VectorXd used(objective.size());
    for (Index index = 0; index < used.size(); ++index) {
      used[index] = objective.row_of(index) % folds == fold ? 0 : 1;
    }
    Solver solver(objective, start.point, used);
    solver.hold_undetermined(whole, slopes);
    Solution solution = start;
    for (int round = 0; round < 4 && solver.descend(solution, slopes) > 0.5; ++round) {
    }
    const std::vector<Prediction> predictions = objective.predict(solution.point);
    for (std::size_t row = fold; row < rows; row += folds) {
      held_out[row] = predictions[row];
    }
  }
  return held_out;
}

}  // namespace

Fit fit(const std::vector<Measurement>& measurements, const Parameters& defaults,
        const std::function<void(double)>& progress) {
  constexpr int most_rounds = 8;
  constexpr double difference = 0.2;
  constexpr double usual_steps = 100;
  int steps = 0;
  const Objective objective(measurements, [&] { progress(1 - std::exp(-++steps / usual_steps)); });
  const Point origin = point_of(defaults);
  Solver solver(objective, origin, VectorXd::Ones(objective.size()));
  const Solution start = solver.evaluate(origin);

  Solution solution = start;
  MatrixXd slopes;
  for (int round = 0; round < most_rounds; ++round) {
    slopes = objective.slopes(solution.point, solution.residuals, difference);
    if (solver.descend(solution, slopes) < 0.05) {
      break;
    }
  }
  // The slopes are averaged over both directions: a true slope shows in both, while jumps do not agree.
  const MatrixXd downwards = objective.slopes(solution.point, solution.residuals, -difference);
  const MatrixXd upwards = objective.slopes(solution.point, solution.residuals, difference);
  slopes = (upwards + downwards) / 2;
  solver.hold_undetermined(solution, slopes);
  solution = solver.evaluate(solution.point);
  solver.descend(solution, slopes);

  Fit result{.parameters = defaults,
             .held_out = cross_validate(objective, measurements.size(), start, solution, slopes)};
  const VectorXd uncertainties = solver.uncertainties(solution, slopes);
  const Parameters found = parameters_at(solution.point);
  Index index = 0;
  for (const Parameter& parameter : parameter_table()) {
    result.uncertainties.emplace_back();
    if (solver.is_free(index)) {
      result.parameters.*parameter.value = std::round(found.*parameter.value * 1000) / 1000;
      result.uncertainties.back() = uncertainties[index];
    }
    ++index;
  }
  return result;
}

}  // namespace brokersim::calibration
