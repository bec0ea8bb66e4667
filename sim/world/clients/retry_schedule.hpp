#pragma once

#include <cstdint>
#include <vector>

#include "core/support/time.hpp"

namespace brokersim {

/// The actual waits between a failure and the next attempt, by the number of the failure.
class RetrySchedule {
 public:
  void add(std::uint32_t failures, Time wait) {
    if (failures == 0 || failures > longest) {
      return;
    }
    steps_.resize(std::max<std::size_t>(steps_.size(), failures));
    ++steps_[failures - 1].count;
    steps_[failures - 1].milliseconds += to_milliseconds(wait);
  }

  /// The mean wait of each step, or 0 for a step that never came.
  [[nodiscard]] std::vector<double> milliseconds() const {
    std::vector<double> means;
    means.reserve(steps_.size());
    for (const Step& step : steps_) {
      means.push_back(step.count > 0 ? step.milliseconds / step.count : 0);
    }
    return means;
  }

 private:
  static constexpr std::uint32_t longest = 50;

  struct Step {
    double count = 0;
    double milliseconds = 0;
  };

  std::vector<Step> steps_;
};

}  // namespace brokersim
