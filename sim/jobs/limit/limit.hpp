#pragma once

#include "sim/jobs/limit/search.hpp"

namespace brokersim::limit {

inline constexpr std::size_t usual_seeds = 5;
inline constexpr std::size_t most_seeds = 10'000;

struct Options {
  /// Exactly one of the two has a path.
  std::string max;
  std::string min;
  /// The ends of the range, as a scenario would write them. Either may be empty.
  std::string low;
  std::string high;
  std::size_t seeds = usual_seeds;
};

/// The most or the least of one key that still passes.
class Limit : Pinned {
 public:
  /// Throws InputError.
  Limit(const Source& source, const Options& options);

  /// A `jobs` of 0 stands for all cores. If `progress` throws, what has been tried is kept.
  void run(std::size_t jobs, const Progress& progress);
  /// What `limit --json` prints; docs/reference/results.md describes it.
  [[nodiscard]] Json describe() const;

 private:
  bool seeks_highest_;
  Trials trials_;
  Range range_;
  Answer answer_;
};

}  // namespace brokersim::limit
