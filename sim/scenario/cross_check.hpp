#pragma once

#include "sim/scenario/scenario.hpp"

namespace brokersim {

/// Checks what depends on several keys, such as that names refer to something. Throws InputError.
void cross_check(Scenario& scenario, const DocumentNode& document);

}  // namespace brokersim
