#pragma once

#include <functional>
#include <vector>

#include "sim/jobs/audit/survey.hpp"

namespace brokersim::audit {

/// Each arrival is dead-lettered into the next, and the last into the first.
using Cycle = std::vector<const Arrival*>;

/// Among the queues that `admits`: for each set of arrivals that lead to each other, a shortest cycle from the queue
/// with the first name. It takes linear time.
std::vector<Cycle> find_cycles(const Survey& survey, const std::function<bool(const core::Queue&)>& admits);

}  // namespace brokersim::audit
