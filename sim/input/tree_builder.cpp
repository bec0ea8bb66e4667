#include "sim/input/tree_builder.hpp"

#include <fmt/format.h>

#include <utility>

namespace brokersim {
namespace {

constexpr std::size_t max_depth = 64;
constexpr std::size_t max_memory = std::size_t{1} << 30U;

}  // namespace

void TreeBuilder::account_for(const Node& node, std::size_t depth, int line) {
  if (depth > max_depth) {
    throw InputError(at(line), fmt::format("values are nested more than {} deep", max_depth));
  }
  weight_ += sizeof(Node) + node.text.size() + node.key.size();
  if (weight_ > max_memory) {
    throw InputError(at(line), "the document, with its aliases expanded, would take more than 1 GiB of memory");
  }
  for (const Node& item : node.items) {
    account_for(item, depth + 1, line);
  }
}

void TreeBuilder::add(Node::Kind kind, std::string text, bool quoted, int line, std::size_t anchor) {
  Node node{.kind = kind, .quoted = quoted, .text = std::move(text), .where = at(line)};
  account_for(node, levels_.size(), line);
  place(std::move(node), anchor);
}

void TreeBuilder::alias(std::size_t anchor, int line) {
  const auto found = anchors_.find(anchor);
  if (found == anchors_.end()) {
    throw InputError(at(line), "an alias refers to a value that contains it");
  }
  account_for(found->second, levels_.size(), line);
  place(found->second, 0);
}

void TreeBuilder::open(Node::Kind kind, int line, std::size_t anchor) {
  levels_.push_back({{.kind = kind, .where = at(line)}, anchor});
  account_for(levels_.back().node, levels_.size(), line);
}

void TreeBuilder::close() {
  Level level = std::move(levels_.back());
  levels_.pop_back();
  if (level.node.kind == Node::Kind::map) {
    std::map<std::string, int> lines;
    for (const Node& item : level.node.items) {
      if (const auto [first, is_new] = lines.try_emplace(item.key, item.where.line); !is_new) {
        throw item.error(fmt::format("duplicate key '{}', first given on line {}", item.key, first->second));
      }
    }
    for (Node& other : level.merged) {
      if (other.kind != Node::Kind::map) {
        throw other.error("the merge key '<<' takes a mapping or a list of mappings");
      }
      for (Node& item : other.items) {
        if (lines.try_emplace(item.key, 0).second) {
          level.node.items.push_back(std::move(item));
        }
      }
    }
  }
  place(std::move(level.node), level.anchor);
}

void TreeBuilder::place(Node node, std::size_t anchor) {
  if (anchor != 0) {
    anchors_[anchor] = node;
  }
  if (levels_.empty()) {
    root_ = std::move(node);
    return;
  }
  Level& level = levels_.back();
  if (level.node.kind == Node::Kind::list) {
    level.node.items.push_back(std::move(node));
    return;
  }
  if (!level.key) {
    if (node.kind != Node::Kind::scalar) {
      throw node.error("a key must be plain text");
    }
    level.key = std::move(node);
    return;
  }
  Node key = *std::exchange(level.key, std::nullopt);
  if (key.text != "<<" || key.quoted) {
    node.key = std::move(key.text);
    node.where = key.where;
    level.node.items.push_back(std::move(node));
  } else if (node.kind == Node::Kind::list) {
    std::move(node.items.begin(), node.items.end(), std::back_inserter(level.merged));
  } else {
    level.merged.push_back(std::move(node));
  }
}

}  // namespace brokersim
