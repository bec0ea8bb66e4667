#pragma once

#include <string>

namespace brokersim::presets {

/// The library, and the way of using it, that a preset stands for.
std::string description_of(const std::string& name);

}  // namespace brokersim::presets
