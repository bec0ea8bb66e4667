#pragma once

#include <nlohmann/json.hpp>

#include "sim/jobs/diff/changes.hpp"
#include "sim/scenario/source.hpp"
#include "sim/world/world.hpp"

namespace brokersim::diff {

/// The result of a run, with its verdict. Throws InputError.
Json judged(const Scenario& scenario, const Progress& beat);
inline bool has_status(const Json& result, const char* status) { return result["verdict"]["status"] == status; }

/// Runs two scenarios of a user, and gives a proof if only the second fails. Harm that the first shows is allowed in
/// both, up to that amount. `confirms` can turn down the first's original result and the second's. Throws InputError.
std::optional<Proof> prove(Both<Source> sources, const Progress& beat,
                           const std::function<bool(const Both<Json>&)>& confirms = {});

/// Runs the experiments of each regression that has a planner, until one gives a proof.
void run_planned_proofs(std::vector<Regression>& regressions, std::size_t jobs, const Progress& progress);

}  // namespace brokersim::diff
