#pragma once

#include <string>
#include <vector>

#include "sim/formats/output/folding.hpp"
#include "sim/formats/output/json.hpp"

namespace brokersim {

/// Those of the result's verdict. A result that was stored before there were verdicts has none.
const Json& objections_in(const Json& result);

/// One sentence with the worst news of a result.
std::string verdict_of(const Json& result);
/// The objections that the sentence counts as more like it.
std::vector<std::string> like_the_headline(const Json& result);
/// Whether that news is bad, even if `expect` allows it.
bool is_bad_news(const Json& result);
/// For a result that met its expectations, with the harm that they allowed, and a warning if a fault tested nothing.
std::string success_of(const Json& result);
/// The objections that the sentence leaves out, worst first, and then the checks that failed.
std::vector<summary::Fold> further_problems(const Json& result);

}  // namespace brokersim
