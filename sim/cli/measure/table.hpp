#pragma once

#include "sim/cli/measure/trial.hpp"
#include "sim/formats/output/json.hpp"

namespace brokersim::measure {

/// The median, least and greatest of the trials, under the names of the CSV's columns.
Json row_of(const Load& load, const std::vector<Trial>& trials);
std::string to_csv(const Json& rows);

}  // namespace brokersim::measure
