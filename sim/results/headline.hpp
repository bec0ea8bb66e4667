#pragma once

#include <string>
#include <vector>

#include "sim/formats/output/folding.hpp"
#include "sim/formats/output/json.hpp"

namespace brokersim {

/// The objections of the result's verdict. A stored result without a verdict has none.
const Json& objections_in(const Json& result);

/// One sentence with the worst news of a result.
std::string verdict_of(const Json& result);
/// The further objections that are folded into the headline, because they resemble it.
std::vector<std::string> like_the_headline(const Json& result);
/// Whether the headline is bad news, even if `expect` allows it.
bool is_bad_news(const Json& result);
/// The sentence for a result that met its expectations. It names the harm that they allowed, and warns if a fault
/// tested nothing.
std::string success_of(const Json& result);
/// The objections that the headline leaves out, worst first, and then the checks that failed.
std::vector<summary::Fold> further_problems(const Json& result);

}  // namespace brokersim
