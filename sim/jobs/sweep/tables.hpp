#pragma once

#include <string>

#include "sim/jobs/sweep/findings.hpp"

/// A described sweep, for a person and for a spreadsheet.
namespace brokersim {

/// `noun` is what its cells are, in the plural.
Findings sweep_findings(const Json& sweep, const std::string& noun = "cells");
std::string summarize_sweep(const Json& sweep);

/// The CSV has a row for each cell and metric.
std::string sweep_csv(const Json& sweep);

}  // namespace brokersim
