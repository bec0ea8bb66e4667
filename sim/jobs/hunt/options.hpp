#pragma once

#include <optional>
#include <vector>

#include "sim/scenario/fault_spec.hpp"

namespace brokersim::hunt {

struct Options {
  /// An empty list means all kinds that heal.
  std::vector<FaultKind> kinds;
  /// The number of schedules. By default it depends on the size of the load.
  std::optional<std::uint64_t> budget;
  /// Wall time, after which no further schedule is begun.
  std::optional<Time> time_limit;
  std::size_t max_faults = 3;
  Time max_downtime = hour;
  std::size_t jobs = 0;
};

/// Reads a mapping whose keys are the names of the fields of Options. Throws InputError.
Options read_options(const DocumentNode& map);

}  // namespace brokersim::hunt
