#pragma once

#include "sim/scenario/scenario.hpp"

namespace brokersim {

/// Gives each step its vhost, and checks the names that it uses against the topology that the earlier steps leave. What
/// only the broker would refuse is left to the run. Throws InputError.
void check_changes(Scenario& scenario, const DocumentNode& document);
/// Adds the shovels, instances and queues of consumers that the steps will need. The clients must have been checked.
/// Throws InputError.
void prepare_clients_for_changes(Scenario& scenario);
/// When the last step ends, if no shovel takes any time and nothing holds a step up.
Time end_of_changes(const Scenario& scenario);

}  // namespace brokersim
