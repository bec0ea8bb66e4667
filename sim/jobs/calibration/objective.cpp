#include "sim/jobs/calibration/objective.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>
#include <thread>

namespace brokersim::calibration {
namespace {

unsigned traits_of(const Load& load) {
  using enum Parameter::Needs;
  unsigned traits = load.queue == Load::Queue::quorum ? quorum : classic;
  traits |= load.queue == Load::Queue::classic_transient ? transient : stored;
  traits |= load.queue == Load::Queue::classic_persistent ? persistent : any;
  // Deliveries pause as stored messages do, and a message that passes through costs what a transient one does.
  traits |= load.consumers > 0 ? consumer | stored : any;
  traits |= load.consumers > 0 && !load.consumers_ack() ? transient : any;
  return traits | (load.fan_out ? fan_out : any);
}

}  // namespace

Point point_of(const Parameters& parameters) {
  Point point(static_cast<Eigen::Index>(parameter_table().size()));
  Eigen::Index index = 0;
  for (const Parameter& parameter : parameter_table()) {
    point[index++] = std::log(parameters.*parameter.value);
  }
  return point;
}

Parameters parameters_at(const Point& point) {
  Parameters parameters{};
  Eigen::Index index = 0;
  for (const Parameter& parameter : parameter_table()) {
    parameters.*parameter.value = std::clamp(std::exp(point[index++]), parameter.min(), parameter.max());
  }
  return parameters;
}

Objective::Objective(const std::vector<Measurement>& measurements, std::function<void()> on_step)
    : on_step_(std::move(on_step)) {
  for (const Measurement& measurement : measurements) {
    const auto add = [&](double Prediction::*predicted, std::optional<double> measured, double weight) {
      if (measured) {
        figures_.push_back({replicas_.size(), predicted, *measured, weight});
      }
    };
    // Repeated runs agree about equally on throughput and p50, and five times worse on p99.
    add(&Prediction::per_second, measurement.per_second, 1);
    add(&Prediction::delivered_per_second, measurement.delivered_per_second, 0.5);
    add(&Prediction::p50_ms, measurement.p50_ms, 0.8);
    add(&Prediction::p99_ms, measurement.p99_ms, 0.2);
    replicas_.emplace_back(measurement);
    traits_.push_back(traits_of(measurement.load));
  }
}

double Objective::Figure::residual(const Prediction& prediction) const {
  constexpr double smallest_ratio = 1e-9;
  return weight * std::log(std::max(prediction.*predicted / measured, smallest_ratio));
}

std::vector<Prediction> Objective::predict(const Point& point) const { return predict(point, Parameter::any); }

std::vector<Prediction> Objective::predict(const Point& point, unsigned needs) const {
  on_step_();
  const Parameters parameters = parameters_at(point);
  std::vector<Prediction> predictions(replicas_.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t row = next++; row < replicas_.size(); row = next++) {
      if ((traits_[row] & needs) == needs) {
        predictions[row] = replicas_[row].predict(parameters);
      }
    }
  };
  std::vector<std::future<void>> workers;
  while (workers.size() < std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, replicas_.size())) {
    workers.push_back(std::async(std::launch::async, work));
  }
  for (std::future<void>& worker : workers) {
    worker.get();
  }
  return predictions;
}

Eigen::VectorXd Objective::residuals(const Point& point) const {
  const std::vector<Prediction> predictions = predict(point);
  Eigen::VectorXd residuals(size());
  Eigen::Index index = 0;
  for (const Figure& figure : figures_) {
    residuals[index++] = figure.residual(predictions[figure.row]);
  }
  return residuals;
}

Eigen::MatrixXd Objective::slopes(const Point& point, const Eigen::VectorXd& residuals, double step) const {
  Eigen::MatrixXd slopes = Eigen::MatrixXd::Zero(size(), point.size());
  Eigen::Index column = 0;
  for (const Parameter& parameter : parameter_table()) {
    const double wanted = std::exp(point[column] + step);
    const double change = wanted < parameter.min() || wanted > parameter.max() ? -step : step;
    const std::vector<Prediction> predictions =
        predict(point + change * Point::Unit(point.size(), column), parameter.needs);
    Eigen::Index index = 0;
    for (const Figure& figure : figures_) {
      if ((traits_[figure.row] & parameter.needs) == parameter.needs) {
        slopes(index, column) = (figure.residual(predictions[figure.row]) - residuals[index]) / change;
      }
      ++index;
    }
    ++column;
  }
  return slopes;
}

}  // namespace brokersim::calibration
