#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/formats/input/document_node.hpp"

namespace brokersim::presets {

/// The presets that `client` may name.
const std::vector<std::string>& names();

/// The rules of a preset for the role `publisher` or `consumer`, with those of the preset that it extends.
std::vector<DocumentNode> rules_of(const std::string& name, std::string_view role);

/// Whether the value comes from a preset, and so from nothing that the user wrote.
bool is_from_preset(const DocumentNode& value);

}  // namespace brokersim::presets
