#pragma once

#include <string>

#include "sim/output/headline.hpp"
#include "sim/output/json.hpp"

namespace brokersim {

/// The result of a run for a person, on one screen and with the worst first.
std::string summarize(const Json& result);

/// The same headline, orders and folded lines with nothing cut, for reports and plots.
Json digest_of(const Json& result);

}  // namespace brokersim
