#include "sim/formats/input/tree_builder.hpp"

#include <fmt/format.h>

#include <set>
#include <unordered_map>
#include <utility>

namespace brokersim {
namespace {

constexpr std::size_t max_memory = std::size_t{1} << 30U;
constexpr std::size_t max_copied = std::size_t{256} << 20U;

/// Up to this size, a map is quicker to search than to index, and room that stays empty is no great loss.
constexpr std::size_t few_items = 16;

/// JSON has no comments, so people use keys such as "//" and "_comment", as often as they need them.
bool is_comment(std::string_view key) {
  return key.find_first_of("/#_") == 0 || key.empty() || key.find("comment") != std::string_view::npos;
}

void refuse_duplicate_keys(const std::vector<DocumentNode>& items) {
  std::unordered_map<std::string_view, const DocumentNode*> index;
  for (const DocumentNode& item : items) {
    const DocumentNode* first = items.size() > few_items
                                    ? index.try_emplace(item.key, &item).first->second
                                    : &*std::find_if(items.begin(), items.end(),
                                                     [&](const DocumentNode& other) { return other.key == item.key; });
    if (first != &item && !is_comment(item.key)) {
      const int line = first->where.line;
      throw item.error(
          fmt::format("duplicate key '{}'{}", item.key, line > 0 ? fmt::format(", first given on line {}", line) : ""));
    }
  }
}

}  // namespace

std::size_t weight_of(const DocumentNode& node) {
  std::size_t weight = sizeof(DocumentNode) + node.text.size() + node.key.size();
  for (const DocumentNode& item : node.items) {
    weight += weight_of(item);
  }
  return weight;
}

void TreeBuilder::account_for(const DocumentNode& node, std::size_t depth, int line) {
  if (depth > deepest_nesting) {
    throw InputError(at(line), fmt::format("values are nested more than {} deep", deepest_nesting));
  }
  weight_ += sizeof(DocumentNode) + node.text.size() + node.key.size();
  if (weight_ > max_memory) {
    throw InputError(at(line), "the values up to here take more than the limit of 1 GiB of memory");
  }
  for (const DocumentNode& item : node.items) {
    account_for(item, depth + 1, line);
  }
}

DocumentNode TreeBuilder::copy_of(const DocumentNode& node, int line) {
  copied_ += weight_of(node);
  if (copied_ > max_copied) {
    throw InputError(at(line), "anchors and aliases expand to more than the limit of 256 MiB");
  }
  return node;
}

void TreeBuilder::add(DocumentNode::Kind kind, std::string_view text, bool quoted, int line, std::size_t anchor) {
  DocumentNode node{.kind = kind, .quoted = quoted, .text = std::string(text), .where = at(line)};
  account_for(node, levels_.size(), line);
  place(std::move(node), anchor);
}

void TreeBuilder::alias(std::size_t anchor, int line) {
  const auto found = anchors_.find(anchor);
  if (found == anchors_.end()) {
    throw InputError(at(line), "an alias refers to a value that contains it");
  }
  DocumentNode copy = copy_of(found->second, line);
  account_for(copy, levels_.size(), line);
  place(std::move(copy), 0);
}

void TreeBuilder::open(DocumentNode::Kind kind, int line, std::size_t anchor) {
  levels_.push_back({{.kind = kind, .where = at(line)}, anchor});
  account_for(levels_.back().node, levels_.size(), line);
  last_sizes_.resize(std::max(last_sizes_.size(), levels_.size()));
  levels_.back().node.items.reserve(last_sizes_[levels_.size() - 1]);
}

void TreeBuilder::complete_map(Level& level) {
  refuse_duplicate_keys(level.node.items);
  if (level.merged.empty()) {
    return;
  }
  std::set<std::string> keys;
  for (const DocumentNode& item : level.node.items) {
    keys.insert(item.key);
  }
  for (DocumentNode& other : level.merged) {
    if (other.kind != DocumentNode::Kind::map) {
      throw other.error("the merge key '<<' takes a mapping or a list of mappings");
    }
    for (DocumentNode& item : other.items) {
      if (keys.insert(item.key).second) {
        level.node.items.push_back(std::move(item));
      }
    }
  }
}

void TreeBuilder::close() {
  Level& level = levels_.back();
  if (level.node.kind == DocumentNode::Kind::map) {
    complete_map(level);
  }
  DocumentNode node = std::move(level.node);
  const std::size_t anchor = level.anchor;
  levels_.pop_back();
  last_sizes_[levels_.size()] = std::min(node.items.size(), few_items);
  // Spare capacity is freed because the limit on memory does not count it.
  if (node.items.capacity() > 2 * node.items.size()) {
    node.items.shrink_to_fit();
  }
  place(std::move(node), anchor);
}

void TreeBuilder::place(DocumentNode&& node, std::size_t anchor) {
  if (anchor != 0) {
    anchors_[anchor] = copy_of(node, node.where.line);
  }
  if (levels_.empty()) {
    root_ = std::move(node);
    return;
  }
  Level& level = levels_.back();
  if (level.node.kind == DocumentNode::Kind::list) {
    level.node.items.push_back(std::move(node));
    return;
  }
  if (!level.key) {
    if (node.kind != DocumentNode::Kind::scalar) {
      throw node.error(
          "a key must be plain text. Is this a {{placeholder}} that was not filled in, or a comma too many?");
    }
    level.key = {std::move(node.text), node.quoted, std::move(node.where)};
    return;
  }
  MapKey& key = *level.key;
  if (key.text != std::string_view("<<") || key.quoted) {
    // A key in quotes is meant as it stands, even without a value.
    node.quoted |= node.kind == DocumentNode::Kind::null && key.quoted;
    node.key = std::move(key.text);
    node.where = std::move(key.where);
    level.node.items.push_back(std::move(node));
  } else if (node.kind == DocumentNode::Kind::list) {
    std::move(node.items.begin(), node.items.end(), std::back_inserter(level.merged));
  } else {
    level.merged.push_back(std::move(node));
  }
  level.key.reset();
}

}  // namespace brokersim
