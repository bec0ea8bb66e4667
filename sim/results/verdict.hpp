#pragma once

#include "sim/results/expectations.hpp"
#include "sim/results/objection.hpp"

namespace brokersim {

struct Judging {
  /// This must be at least what `detail_for_expectations` gives.
  Detail detail = Detail::all;
  Progress progress;
  /// Whether a backlog that still grows when a load with a rate ends is an overload even if it drains later.
  bool load_must_be_sustained = false;
  /// Whether the caller has measured that the load, if kept up, leaves room everywhere. Unless a consumer has left for
  /// good, no probe is then needed to settle a doubtful backlog.
  bool load_has_room = false;
};

/// Runs a world that has not run, and gives its result with `expect` and `verdict`. Every command judges by this.
///
/// Where the end of the run leaves the verdict open, further runs of the same scenario decide it. They change nothing
/// else in the result. Throws InputError.
Json run_and_judge(World& world, const Judging& judging = {});

/// Adds `expect` and `verdict` to the whole result of a world that has run and cannot be run again.
void judge_as_it_ended(World& world, Json& result, Objections further);

}  // namespace brokersim
