#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/formats/input/error.hpp"

namespace brokersim::spring {

/// One line of a Spring file. Its value may be a secret, so no message ever quotes it.
struct Property {
  /// With dots, as written.
  std::string name;
  /// A list is joined with commas.
  std::string value;
  Location where;
};

using Document = std::vector<Property>;

/// Java properties if `file` ends in .properties, otherwise YAML. Throws InputError.
std::vector<Document> parse_documents(std::string text, const std::string& file);

/// What all spellings of a name come to: in lower case, without `-` and `_`.
std::string canonical(std::string_view name);

/// The items of `a, b`, trimmed.
std::vector<std::string> split_list(const std::string& text);

std::string safe_part(const std::string& name);

}  // namespace brokersim::spring
