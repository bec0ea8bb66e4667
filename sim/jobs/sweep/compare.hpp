#pragma once

#include <string>
#include <vector>

#include "sim/results/run.hpp"

/// Both comparisons give {format_version, name, notes, runs}. Each run has a `label`, its headline figures and its
/// `result`.
namespace brokersim {

class World;

/// Called with the world and the result of each run, in their order.
using RunObserver = std::function<void(World&, const Json&)>;

/// Runs the scenario once for each strategy, such as `single` or `batch:100`; all five if none is given.
/// Every publisher takes the strategy, and all runs face the same faults while they are still publishing.
Json compare_strategies(const Source& source, const std::vector<std::string>& strategies,
                        const std::function<void(double)>& progress = {}, const RunObserver& observe = {});

/// Runs each scenario as it is written.
Json compare_scenarios(const std::vector<Source>& sources, const std::function<void(double)>& progress = {},
                       const RunObserver& observe = {});

}  // namespace brokersim
