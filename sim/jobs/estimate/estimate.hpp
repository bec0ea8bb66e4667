#pragma once

#include "sim/formats/output/json.hpp"
#include "sim/scenario/source.hpp"

namespace brokersim::theory {

/// What `estimate --json` prints: {format_version, name, paths, queues, not_estimated, notes}. Throws InputError.
Json estimate(const Source& source);

std::string summarize_estimate(const Json& document);

}  // namespace brokersim::theory
