#pragma once

#include <string>

#include "sim/jobs/audit/experiment.hpp"

namespace brokersim::audit {

/// The exchanges, queues, bindings and policies that an experiment's messages can meet, as lists of a scenario in `/`.
std::string excerpt_for(const Survey& survey, const Experiment& experiment);

}  // namespace brokersim::audit
