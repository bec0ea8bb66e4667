#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sim/formats/input/document_node.hpp"

namespace brokersim {

/// Advice on a common mistake in typed or pasted text. It never quotes the text, which may hold passwords.
struct SyntaxHint {
  int line;
  std::string advice;
};

/// Finds the mistake that most likely made the parser stop at `line`, which may be long after the cause.
std::optional<SyntaxHint> find_yaml_syntax_hint(std::string_view text, int line);
std::optional<SyntaxHint> find_json_syntax_hint(std::string_view text, int line);

/// YAML reads `{count: 1,000}` and `{count:1}` as keys without a value, which a table of arguments would take. Throws
/// InputError.
void refuse_broken_pairs(const DocumentNode& node);

}  // namespace brokersim
