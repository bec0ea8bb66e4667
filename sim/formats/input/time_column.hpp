#pragma once

#include <vector>

#include "core/support/time.hpp"
#include "sim/formats/input/sheet.hpp"

/// Reads durations from a sheet with one column and at least one row. Numbers are seconds unless the heading has a
/// unit. Both functions throw InputError.
namespace brokersim {

std::vector<Time> read_spans(const Sheet& column);
/// Reads offsets from the start, or Unix times or ISO 8601 dates, which then count from the earliest.
std::vector<Time> read_moments(const Sheet& column);

}  // namespace brokersim
