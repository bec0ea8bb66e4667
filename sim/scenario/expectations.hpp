#pragma once

#include "sim/scenario/scenario.hpp"

namespace brokersim {

/// Reads `expect`. Whether its paths are in the result is checked against one, in sim/results.
std::vector<Expectation> read_expectations(const DocumentNode& node);

}  // namespace brokersim
