#pragma once

#include "sim/scenario/scenario.hpp"

namespace brokersim {

/// Reads `expect`. Its paths are checked later against a real result, in sim/results.
std::vector<Expectation> read_expectations(const DocumentNode& node);

}  // namespace brokersim
