#pragma once

#include "sim/jobs/hunt/system.hpp"

namespace brokersim::hunt {

/// Each is one publisher and one way that its messages take, with the queues to which those on that way dead-letter or
/// hand on. Where a message forks, each branch is a path. Together they have every hop that needs no binding to go.
std::vector<Slice> paths_of(const System& system);

/// Paths that can affect each other.
struct Junction {
  /// Their places among the paths.
  std::set<std::size_t> paths;
  /// The queues that just these paths have in common.
  std::set<Account> shared_queues;
};

/// One for each set of paths that share a publisher, a queue, a connection or a downstream's capacity.
std::vector<Junction> junctions_of(const System& system, const std::vector<Slice>& paths);

Slice slice_of(const System& system, const std::vector<Slice>& paths, const Junction& junction);

}  // namespace brokersim::hunt
