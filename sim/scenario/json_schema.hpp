#pragma once

#include "sim/formats/output/json.hpp"

namespace brokersim::cli {

/// The JSON Schema of scenarios, in draft 7, which editors know best. It refuses nothing that the reader accepts, and
/// leaves ranges, the names of units and references between objects to the reader.
/// Throws std::logic_error for a key whose type it does not know.
Json scenario_schema();

}  // namespace brokersim::cli
