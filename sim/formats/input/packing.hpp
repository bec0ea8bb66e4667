#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "sim/formats/input/document_node.hpp"

namespace brokersim {

/// A document with all its lines, as bytes for another process.
std::string packed(const DocumentNode& document);

/// The names of files that have been met. Values from one file share its name, and are told from others by that.
using FileNames = std::map<std::string, std::shared_ptr<const std::string>, std::less<>>;

/// Throws InputError if the bytes are cut short.
DocumentNode unpacked(std::string_view bytes, FileNames& names);

}  // namespace brokersim
