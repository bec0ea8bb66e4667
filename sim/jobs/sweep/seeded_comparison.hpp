#pragma once

#include "sim/formats/output/json.hpp"
#include "sim/scenario/source.hpp"
#include "sim/world/world.hpp"

namespace brokersim {

struct CompareOptions {
  /// The strategies to compare on one scenario. Several scenarios are compared as they are written.
  std::vector<std::string> strategies;
  bool as_written = false;
  std::size_t seeds = 1;
  std::size_t jobs = 0;
};

/// The comparison for the first seed, with a `recommendation`. With more seeds, the recommendation rests on them all,
/// and there is also `over_seeds`, a sweep with a cell for each run.
Json compare_over_seeds(const std::vector<Source>& sources, const CompareOptions& options, const Progress& progress);

}  // namespace brokersim
