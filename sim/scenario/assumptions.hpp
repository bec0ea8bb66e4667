#pragma once

#include "sim/scenario/scenario.hpp"

namespace brokersim {

/// Lists the defaults that decide whether messages are safe, or how fast they go.
void list_assumptions(Scenario& scenario, const DocumentNode& document);

}  // namespace brokersim
