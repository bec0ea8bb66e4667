#pragma once

#include "sim/jobs/fix/objects.hpp"
#include "sim/results/remedies/remedy.hpp"

/// How to get a live system from one version to the next. docs/reference/fix.md describes each list.
namespace brokersim::fix {

/// The commands for all that a live broker can take, in the order in which to run them.
Json commands_for(const Differences& differences, const Version& before, const Version& after);
/// The steps for each queue or exchange that must be declared anew.
Json migrations_for(const Differences& differences, const Version& after);
/// The Spring keys of each client, and what only its code can do.
Json client_changes_for(const remedies::Patch& settings, const Version& before, const Version& after);

}  // namespace brokersim::fix
