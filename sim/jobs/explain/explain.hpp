#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/formats/output/json.hpp"
#include "sim/scenario/source.hpp"

namespace brokersim {

/// A list with the story of each message, as `explain --json` prints it, from one run that ends as soon as all their
/// fates are decided. Throws InputError for a message that the run does not produce.
Json explain(const Source& source, const std::vector<std::string>& messages,
             const std::function<void(double)>& progress = {});

/// The messages that a run's result names: the example of each cause, and the oldest that loops or is unfinished.
std::vector<std::string> examples_in(const Json& result);

/// A story as text.
std::string tell(const Json& document);

}  // namespace brokersim
