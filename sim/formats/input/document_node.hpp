#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/formats/input/error.hpp"

namespace brokersim {

/// A value of a YAML or JSON document. Scalars stay text until a key says what they should be.
struct DocumentNode {
  enum class Kind : std::uint8_t { null, scalar, list, map };

  Kind kind = Kind::null;
  /// The scalar was written as a string, so it is never a number or a boolean where the document decides the type.
  bool quoted = false;
  /// The value's key, if the value is in a map.
  std::string key;
  std::string text;
  std::vector<DocumentNode> items;
  Location where;

  [[nodiscard]] const DocumentNode* find(std::string_view wanted) const {
    const auto found =
        std::find_if(items.begin(), items.end(), [&](const DocumentNode& item) { return item.key == wanted; });
    return kind == Kind::map && found != items.end() ? &*found : nullptr;
  }

  [[nodiscard]] DocumentNode* find(std::string_view wanted) {
    return const_cast<DocumentNode*>(std::as_const(*this).find(wanted));
  }

  /// The text of a scalar in this map, or `otherwise`.
  [[nodiscard]] std::string text_of(std::string_view wanted, const std::string& otherwise = {}) const {
    const DocumentNode* item = find(wanted);
    return item != nullptr && item->kind == Kind::scalar ? item->text : otherwise;
  }

  [[nodiscard]] InputError error(const std::string& message) const { return {where, message}; }
};

/// How deep values may be nested.
inline constexpr std::size_t deepest_nesting = 64;

/// Both parsers throw InputError. `source` names the text in messages, which give lines only if `has_lines`.
DocumentNode parse_yaml(std::string text, const std::string& source, bool has_lines = true);
DocumentNode parse_json(std::string text, const std::string& source, bool has_lines = true);
/// The bytes of a file or a pipe.
std::string read_file(const std::filesystem::path& path);
/// Reads JSON if the name ends in .json, otherwise YAML.
DocumentNode read_document(const std::filesystem::path& path);

}  // namespace brokersim
