#pragma once

#include "sim/scenario/scenario.hpp"

namespace brokersim {

/// Adds a publisher without instances for the backlog of each queue that has one. Throws InputError if the queue could
/// not hold its backlog.
void add_backlogs(Scenario& scenario);

}  // namespace brokersim
