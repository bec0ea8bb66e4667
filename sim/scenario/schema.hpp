#pragma once

#include "sim/scenario/scenario.hpp"

namespace brokersim {

/// Every key of a scenario, bound to the fields of `scenario`. The topology is read apart, by `read_topology`.
Keys keys_of(Scenario& scenario);

}  // namespace brokersim
