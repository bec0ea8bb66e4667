#include "sim/jobs/sweep/statistics.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace brokersim {

Estimate estimate_mean(const std::vector<double>& values) {
  // This is Welford's method, by which equal values have exactly their own mean and no spread.
  double count = 0;
  double mean = 0;
  double squares = 0;
  for (const double value : values) {
    const double step = value - mean;
    mean += step / ++count;
    squares += step * (value - mean);
  }
  if (values.size() < 2) {
    return {mean, std::nullopt};
  }
  // Overflow is ignored, or Boost's start-up code throws where a long double is short, as it is under Valgrind.
  namespace policies = boost::math::policies;
  using Student =
      boost::math::students_t_distribution<double, policies::policy<policies::overflow_error<policies::ignore_error>>>;
  return {mean, quantile(Student(count - 1), 0.975) * std::sqrt(squares / (count - 1) / count)};
}

double share_unseen_in(std::size_t runs) { return 1 - std::pow(0.05, 1 / static_cast<double>(runs)); }

}  // namespace brokersim
