#pragma once

#include <map>
#include <optional>

#include "sim/formats/input/document_node.hpp"

namespace brokersim {

/// The bytes of memory that a value takes, with all that it holds.
std::size_t weight_of(const DocumentNode& node);

/// Makes a DocumentNode from a parser's events, and refuses duplicate keys and documents that are too deep or too
/// large.
class TreeBuilder {
 public:
  TreeBuilder(const std::string& source, bool has_lines)
      : source_(std::make_shared<const std::string>(source)), has_lines_(has_lines) {}

  [[nodiscard]] Location at(int line) const { return {source_, has_lines_ ? line : 0}; }

  /// In a map, keys and values alternate. An anchor other than 0 names the value for `alias`.
  void add(DocumentNode::Kind kind, std::string_view text, bool quoted, int line, std::size_t anchor = 0);
  void alias(std::size_t anchor, int line);
  void open(DocumentNode::Kind kind, int line, std::size_t anchor = 0);
  void close();

  DocumentNode finish() { return std::move(root_); }

 private:
  struct MapKey {
    std::string text;
    bool quoted;
    Location where;
  };

  /// A list or a map that is still open.
  struct Level {
    DocumentNode node;
    std::size_t anchor;
    std::optional<MapKey> key{};
    std::vector<DocumentNode> merged{};
  };

  void place(DocumentNode&& node, std::size_t anchor);
  void account_for(const DocumentNode& node, std::size_t depth, int line);
  DocumentNode copy_of(const DocumentNode& node, int line);
  static void complete_map(Level& level);

  std::shared_ptr<const std::string> source_;
  bool has_lines_;
  std::vector<Level> levels_;
  /// The size of the list or map that was last closed at each depth. Neighbours tend to be alike, so the next one
  /// reserves that much room.
  std::vector<std::size_t> last_sizes_;
  std::map<std::size_t, DocumentNode> anchors_;
  std::size_t weight_ = 0;
  std::size_t copied_ = 0;
  DocumentNode root_;
};

}  // namespace brokersim
