#pragma once

#include "sim/jobs/hunt/judge.hpp"

namespace brokersim::hunt {

/// A trial that still shows the breach, from which no single fault can be dropped, with as few messages, as short
/// outages and as round times as a bounded search finds. Only a breach by harm has its load reduced.
Trial shrink(const Judge& judge, Trial trial, const Breach& breach, const Progress& beat);

}  // namespace brokersim::hunt
