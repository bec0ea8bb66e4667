#pragma once

#include <string>

#include "sim/jobs/sweep/findings.hpp"

/// A comparison, for a person. With several seeds, the figures cover all the seeds.
namespace brokersim {

Findings comparison_findings(const Json& comparison);
std::string summarize_comparison(const Json& comparison);

}  // namespace brokersim
