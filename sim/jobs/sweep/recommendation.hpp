#pragma once

#include "sim/jobs/sweep/standing.hpp"

namespace brokersim {

/// The conclusion of a comparison or a sweep. The text, the report and Python all show the same recommendation.
struct Recommendation {
  /// None if no cell qualifies.
  std::optional<std::size_t> cell;
  /// The cell that the text speaks of: the recommended one, or else the least bad that ran.
  std::optional<std::size_t> closest;
  std::vector<std::size_t> tied_with;
  /// The metric that decided the choice, if one did.
  std::string decided_by;
  /// What to use and why, or why nothing can be recommended.
  std::string text;
  /// Sentences that limit the recommendation.
  std::vector<std::string> caveats;
};

Recommendation recommend(const Study& study, const std::vector<CellStanding>& standings);

}  // namespace brokersim
