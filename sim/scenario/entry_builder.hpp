#pragma once

#include "sim/formats/input/keys.hpp"

namespace brokersim {

/// Builds an entry of a definitions file from the fields of another mapping, whose line the entry takes.
class EntryBuilder {
 public:
  explicit EntryBuilder(const DocumentNode& origin)
      : origin_(origin), entry_{.kind = DocumentNode::Kind::map, .where = origin.where} {}

  EntryBuilder& put(const std::string& key, DocumentNode value) {
    std::erase_if(entry_.items, [&](const DocumentNode& item) { return item.key == key; });
    entry_.items.emplace_back(std::move(value)).key = key;
    return *this;
  }

  EntryBuilder& text(const std::string& key, std::string value) {
    return put(key,
               {.kind = DocumentNode::Kind::scalar, .quoted = true, .text = std::move(value), .where = origin_.where});
  }

  EntryBuilder& copy(const std::string& key, const std::string& field) {
    const DocumentNode* value = origin_.find(field);
    return value != nullptr && value->kind != DocumentNode::Kind::null ? put(key, *value) : *this;
  }

  EntryBuilder& copy(const std::string& key) { return copy(key, key); }

  /// The flag is false if the field is left out.
  EntryBuilder& flag(const std::string& key, const std::string& field) {
    return put(key, {.kind = DocumentNode::Kind::scalar, .text = "false", .where = origin_.where}).copy(key, field);
  }

  EntryBuilder& named() { return text("vhost", "/").copy("vhost").copy("name"); }
  [[nodiscard]] DocumentNode node() const { return entry_; }

 private:
  const DocumentNode& origin_;
  DocumentNode entry_;
};

/// Returns the named list of a definitions file, and adds it if it is missing. Throws InputError if it is not a list.
inline std::vector<DocumentNode>& list_of(DocumentNode& definitions, const std::string& name) {
  DocumentNode* list = definitions.find(name);
  if (list == nullptr) {
    list = &definitions.items.emplace_back(DocumentNode{.key = name, .where = definitions.where});
  }
  static_cast<void>(items_of(*list));
  list->kind = DocumentNode::Kind::list;
  return list->items;
}

}  // namespace brokersim
