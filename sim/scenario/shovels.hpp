#pragma once

#include <set>

#include "sim/scenario/consumer_spec.hpp"
#include "sim/scenario/topology.hpp"

namespace brokersim {

struct ShovelParameter {
  const DocumentNode* node;
  /// The parameter is unchanged from the definitions file, and so is accepted as far as possible.
  bool is_imported;
  bool is_written;
};

/// Adds the shovels, with the queues that they declare. One that cannot be simulated is listed as unmodelled, and so is
/// the queue that it takes from. `vhosts` are those that the definitions list. Throws InputError.
void add_shovels(Topology& topology, const std::vector<ShovelParameter>& parameters, std::set<std::string> vhosts);

/// The consumer that does the shovel's work: it publishes each delivery onward, and takes no time for it.
ConsumerSpec consumer_for(const ShovelSpec& shovel);

}  // namespace brokersim
