#pragma once

#include "sim/scenario/scenario.hpp"

namespace brokersim {

/// Checks what depends on several keys, such as that names refer to something. Throws InputError.
void cross_check(Scenario& scenario, const DocumentNode& document);

/// Reads one more fault for a scenario that has been checked. Throws InputError.
FaultSpec read_fault(Scenario& scenario, const DocumentNode& node);

}  // namespace brokersim
