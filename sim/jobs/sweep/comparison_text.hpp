#pragma once

#include <string>

#include "sim/jobs/sweep/findings.hpp"

/// A comparison, for a person. With several seeds, the figures are those of them all.
namespace brokersim {

Findings comparison_findings(const Json& comparison);
std::string summarize_comparison(const Json& comparison);

}  // namespace brokersim
