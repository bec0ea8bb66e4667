#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace brokersim {

struct Estimate {
  double mean = 0;
  /// Half the width of Student's 95% interval. One value gives none.
  std::optional<double> margin;
};

/// There must be at least one value.
Estimate estimate_mean(const std::vector<double>& values);

/// With 95% confidence, the largest share of runs that can show what none of `runs` runs did. Runs are counted, and not
/// messages, because one fault takes many messages at once.
double share_unseen_in(std::size_t runs);

}  // namespace brokersim
