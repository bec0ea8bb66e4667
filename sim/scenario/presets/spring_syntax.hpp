#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/formats/input/error.hpp"

namespace brokersim::spring {

/// One line of a Spring file. Its value may be a secret, so no message ever quotes it.
struct Property {
  /// The dotted name, as written.
  std::string name;
  /// A list is joined with commas.
  std::string value;
  Location where;
};

using Document = std::vector<Property>;

/// Parses Java properties if `file` ends in .properties, otherwise YAML. Throws InputError.
std::vector<Document> parse_documents(std::string text, const std::string& file);

/// The form that all spellings of a name share: in lower case, without `-` and `_`, and with `a[b]` as `a.b`.
std::string canonical(std::string_view name);

/// The name as it is written, from its part number `first` on: 1 makes `b.c` of `a[b].c`.
std::string name_from(std::string_view name, std::size_t first);

/// Whether a property with this canonical name can change what a client does, and is therefore not a secret.
bool affects_clients(std::string_view name);

/// Splits `a, b` into trimmed items.
std::vector<std::string> split_list(const std::string& text);

std::string safe_part(const std::string& name);

}  // namespace brokersim::spring
