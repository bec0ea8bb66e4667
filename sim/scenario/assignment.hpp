#pragma once

#include "sim/formats/input/document_node.hpp"
#include "sim/scenario/path.hpp"

namespace brokersim {

/// What a scenario has without writing it. Each is a mapping of lists, or null.
struct Imports {
  const DocumentNode* definitions = nullptr;
  const DocumentNode* traffic = nullptr;
  /// The scenario with what the binders of its Spring applications declare.
  const DocumentNode* provisioned = nullptr;
};

/// Puts the value at the path, or removes what is there if the value is null. An imported object gets an entry that
/// changes it. The name of an item may have wildcards. `LIST[+]` adds an item, unless the list has one of that name.
/// Throws InputError if the path names no item.
void assign_at(DocumentNode& document, const Path& path, const DocumentNode& value, const Imports& imports);

/// Whether an entry of a scenario's list changes this item of the imported list.
bool stands_for(const DocumentNode& entry, const DocumentNode& imported, const DocumentNode& imported_list);

}  // namespace brokersim
