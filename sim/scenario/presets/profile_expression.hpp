#pragma once

#include "sim/scenario/presets/spring_syntax.hpp"

namespace brokersim::spring {

/// Whether one of the condition's expressions holds, such as `prod`, `!test` or `eu & (prod | staging)`.
bool profiles_match(const Property& condition, const std::vector<std::string>& active);

}  // namespace brokersim::spring
