#pragma once

#include <functional>
#include <optional>
#include <span>

#include "sim/jobs/sweep/grid.hpp"
#include "sim/jobs/sweep/sample.hpp"

namespace brokersim {

/// The runs of a grid times seeds, however they were made.
struct Study {
  /// What the study's cells are. Strategies and scenarios have a grid of one axis, with their labels.
  enum class Subject : std::uint8_t { settings, strategies, scenarios };

  std::string name;
  Subject subject = Subject::settings;
  Grid grid;
  std::uint64_t first_seed = 0;
  std::size_t seeds = 0;
  Metrics metrics;
  /// The metric that the user wants the best cell chosen by.
  std::optional<std::size_t> objective;
  bool minimizes = false;
  /// The samples go cell after cell, each cell with all its seeds. A run that was not made has none.
  std::vector<std::optional<Sample>> samples;
  std::vector<std::string> notes;
  /// What makes the cells unlike, other than the thing that is compared.
  std::vector<std::string> caveats;
  /// Gives a result of a cell, from which only the assumptions are read.
  std::function<Json(std::size_t cell)> result_of;

  /// Makes room for the samples. Throws InputError.
  void reserve();

  [[nodiscard]] std::span<const std::optional<Sample>> samples_of(std::size_t cell) const {
    return std::span(samples).subspan(cell * seeds, seeds);
  }
  /// The metric's values in the cell's runs that have a result.
  [[nodiscard]] std::vector<double> column_of(std::size_t cell, std::size_t metric) const;
  /// Gives a label such as `consumers.c.prefetch=10`.
  [[nodiscard]] std::string label_of(std::size_t cell) const;
  /// Whether the cell has several runs, and the seeds made no difference to them.
  [[nodiscard]] bool repeats_one_run(std::size_t cell) const;
};

inline bool has_result(const std::optional<Sample>& sample) { return sample && sample->error.empty(); }

/// What `sweep --json` prints; docs/reference/results.md describes it.
Json describe(const Study& study);

}  // namespace brokersim
