#pragma once

#include <vector>

#include "core/support/time.hpp"
#include "sim/formats/input/sheet.hpp"

/// Reads a sheet of one column, which has rows. Numbers are seconds unless its heading has a unit. Each function throws
/// InputError.
namespace brokersim {

std::vector<Time> read_spans(const Sheet& column);
/// Spans from the start; or Unix times or ISO 8601 dates, which then count from the earliest.
std::vector<Time> read_moments(const Sheet& column);

}  // namespace brokersim
