#pragma once

#include "sim/jobs/sweep/study.hpp"
#include "sim/results/result.hpp"

namespace brokersim {

inline constexpr std::size_t usual_seeds = 10;

struct SweepOptions {
  std::vector<Axis> axes;
  std::size_t seeds = 0;
  /// Paths in the result to keep besides the usual metrics.
  std::vector<std::string> metrics;
  /// At most one of the two is set. With neither, the fastest cell is best, and latency breaks ties.
  std::string maximize;
  std::string minimize;
};

/// A grid of scenarios times seeds. Its runs are numbered, and may be made in any order, here or in other processes.
class Sweep {
 public:
  /// Throws InputError for the options, and if no cell is a valid scenario.
  Sweep(Source source, SweepOptions options);

  [[nodiscard]] std::size_t size() const { return study_.samples.size(); }

  /// The files that the varied values name.
  [[nodiscard]] std::vector<std::filesystem::path> inputs() const;

  /// Makes the runs from `first` to before `last`; a `jobs` of 0 stands for all cores. If `progress` throws, the
  /// finished runs are kept.
  void run(std::size_t first, std::size_t last, std::size_t jobs, const Progress& progress);

  /// Finished runs, for `take` in another Sweep with the same options.
  [[nodiscard]] Json give(std::size_t first, std::size_t last) const;
  void take(std::size_t first, const Json& runs);
  /// Records why these runs could not be made.
  void fail(std::size_t first, std::size_t last, const std::string& why);

  [[nodiscard]] const Study& study() const { return study_; }

 private:
  /// A cell's scenario, read once for all its seeds.
  struct Cell {
    std::size_t index;
    Source source;
    Scenario scenario;
    Detail detail = Detail::all;
  };

  [[nodiscard]] Cell read_cell(std::size_t index) const;
  [[nodiscard]] Sample attempt(std::size_t run, std::optional<Cell>& cell, const Progress& beat) const;
  void find_valid_cell();

  Source source_;
  Study study_;
  /// The first valid cell, which is kept until a run takes it.
  std::optional<Cell> spare_;
};

}  // namespace brokersim
