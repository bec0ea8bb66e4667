#pragma once

#include <cstdint>
#include <string>

#include "sim/formats/input/document_node.hpp"

namespace brokersim::fuzz {

/// JSON if it starts with a brace, otherwise YAML.
inline DocumentNode document_of(const std::uint8_t* data, std::size_t size) {
  const std::string text(data, data + size);
  return text.starts_with('{') ? parse_json(text, "fuzz.json") : parse_yaml(text, "fuzz.yaml");
}

}  // namespace brokersim::fuzz
