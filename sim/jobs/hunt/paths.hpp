#pragma once

#include "sim/jobs/hunt/system.hpp"

namespace brokersim::hunt {

/// A path is one publisher and one way that its messages take, plus the queues that the queues on that way dead-letter
/// or hand on to. Where a message forks, each branch is a path. Together the paths cover every hop that is possible
/// without removing a binding.
std::vector<Slice> paths_of(const System& system);

/// Paths that can affect each other.
struct Junction {
  /// The indexes of the paths.
  std::set<std::size_t> paths;
  /// The queues that just these paths have in common.
  std::set<Account> shared_queues;
};

/// Gives a junction for each set of paths that share a publisher, a queue, a connection or a downstream's capacity.
std::vector<Junction> junctions_of(const System& system, const std::vector<Slice>& paths);

Slice slice_of(const System& system, const std::vector<Slice>& paths, const Junction& junction);

}  // namespace brokersim::hunt
