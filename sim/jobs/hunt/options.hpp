#pragma once

#include <optional>
#include <vector>

#include "sim/scenario/fault_spec.hpp"

namespace brokersim::hunt {

struct Options {
  /// Empty for all that heal.
  std::vector<FaultKind> kinds;
  /// Schedules. Default: by the size of the load.
  std::optional<std::uint64_t> budget;
  /// Wall time, after which no further schedule is begun.
  std::optional<Time> time_limit;
  std::size_t max_faults = 3;
  Time max_downtime = hour;
  std::size_t jobs = 0;
};

/// From a mapping with the names of those fields. Throws InputError.
Options read_options(const DocumentNode& map);

}  // namespace brokersim::hunt
