#pragma once

#include "sim/sweep/grid.hpp"
#include "sim/sweep/sample.hpp"

namespace brokersim {

/// The runs of a grid times seeds, however they were made.
struct Study {
  std::string name;
  Grid grid;
  std::uint64_t first_seed = 0;
  std::size_t seeds = 0;
  Metrics metrics;
  /// The metric by which the best cell is chosen.
  std::size_t objective = 0;
  bool minimizes = false;
  /// Cell after cell, each with all its seeds. Empty for a run that was not made.
  std::vector<std::optional<Sample>> samples;
  std::vector<std::string> notes;

  /// Makes room for the samples. Throws InputError.
  void reserve();
};

/// What `sweep --json` prints; docs/results.md describes it.
Json describe(const Study& study);

}  // namespace brokersim
