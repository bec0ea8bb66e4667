#pragma once

#include "sim/jobs/limit/trials.hpp"

namespace brokersim::limit {

/// What a search has found. Values are harder in the direction that was asked for, and easier in the other.
struct Answer {
  enum class Kind : std::uint8_t {
    /// `passing` passes on every seed, and `beyond` fails.
    boundary,
    /// `passing` is the least that the key can count.
    least_possible,
    everything_passes,
    nothing_passes,
    /// `passing` is harder than `beyond`, and yet only `beyond` fails.
    not_monotonic,
    /// `beyond` neither passes nor fails.
    undecided,
    interrupted,
  };

  Kind kind = Kind::interrupted;
  std::optional<Rung> passing{};
  std::optional<Rung> beyond{};
  /// What ended the range, if it was neither the user nor the search's patience.
  std::string obstacle{};
  /// What goes wrong with the answer when the run is twice as long.
  std::optional<Problem> in_longer_run{};
};

/// The values that a search may try, and the one that it begins with.
struct Range {
  Rung low = 0;
  Rung high = 0;
  Rung start = 0;
};

/// Finds the highest value that passes, or else the lowest. Throws InputError, and what the progress function throws.
Answer search(Trials& trials, Range range, bool seeks_highest);

}  // namespace brokersim::limit
