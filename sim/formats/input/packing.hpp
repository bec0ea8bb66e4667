#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "sim/formats/input/document_node.hpp"

namespace brokersim {

/// Serialises a document, with the file and line of each value, for another process.
std::string packed(const DocumentNode& document);

/// The file names seen so far. Values from one file share one pointer to its name, which identifies the file.
using FileNames = std::map<std::string, std::shared_ptr<const std::string>, std::less<>>;

/// Throws InputError if the bytes are cut short.
DocumentNode unpacked(std::string_view bytes, FileNames& names);

}  // namespace brokersim
