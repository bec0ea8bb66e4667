#pragma once

#include <string>

#include "sim/formats/output/json.hpp"
#include "sim/results/headline.hpp"

namespace brokersim {

/// The result of a run for a person, on one screen and with the worst first.
std::string summarize(const Json& result);

/// The summary's headline, orders and folded lines with nothing cut, for reports and plots.
Json digest_of(const Json& result);

}  // namespace brokersim
