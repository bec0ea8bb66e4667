#pragma once

#include "sim/jobs/sweep/study.hpp"

namespace brokersim {

/// A metric that cells are ranked by.
struct Criterion {
  std::size_t metric = 0;
  bool minimizes = false;
  /// Means that differ by no more than this share count as equal, and leave the choice to the next criterion.
  double tolerance = 0;
};

struct Choice {
  std::size_t cell = 0;
  /// The last criterion that ruled out a cell. None if the cells were equal, or there was only one.
  std::optional<Criterion> decided_by;
  /// The cells that the seeds cannot tell from the chosen cell.
  std::vector<std::size_t> tied_with;
};

/// Chooses the best of these cells, which must have all their runs. Gives nothing if no cell has the figure that the
/// user asked for.
std::optional<Choice> choose(const Study& study, std::vector<std::size_t> cells);

/// The mean over the runs that have a result. It is NaN if there is no such run, or one of them lacks the figure.
double mean_of(const Study& study, std::size_t cell, std::size_t metric);
double mean_of(const Study& study, std::size_t cell, const std::string& metric);

}  // namespace brokersim
