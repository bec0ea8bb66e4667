#pragma once

#include <functional>
#include <vector>

#include "sim/jobs/audit/survey.hpp"

namespace brokersim::audit {

/// Each arrival is dead-lettered into the next, and the last into the first.
using Cycle = std::vector<const Arrival*>;

/// Finds cycles among the queues that `admits` accepts, in linear time. Each set of arrivals that lead to each other
/// gives one shortest cycle, which starts at the queue whose name sorts first.
std::vector<Cycle> find_cycles(const Survey& survey, const std::function<bool(const core::Queue&)>& admits);

}  // namespace brokersim::audit
