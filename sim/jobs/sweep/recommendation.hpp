#pragma once

#include "sim/jobs/sweep/standing.hpp"

namespace brokersim {

/// What a comparison or a sweep ends in. The text, the report and Python all show this one.
struct Recommendation {
  /// None if no cell qualifies.
  std::optional<std::size_t> cell;
  /// The cell that the text speaks of: the recommended one, or else the least bad that ran.
  std::optional<std::size_t> closest;
  std::vector<std::size_t> tied_with;
  /// The metric that settled it, if one did.
  std::string decided_by;
  /// What to use and why, or why nothing can be recommended.
  std::string text;
  /// Sentences that limit it.
  std::vector<std::string> caveats;
};

Recommendation recommend(const Study& study, const std::vector<CellStanding>& standings);

}  // namespace brokersim
