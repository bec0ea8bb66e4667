#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "sim/formats/input/document_node.hpp"
#include "sim/scenario/presets/spring_syntax.hpp"

namespace brokersim::spring {

/// Reads a Spring file and the files of its profiles, keyed by their paths from `directory`. Each keeps only the values
/// that can matter to a simulation, so that a scenario holds no password. Throws InputError if `name` cannot be read.
std::map<std::string, DocumentNode> read_family(const std::filesystem::path& directory, const std::string& name);

/// The documents of a file from `read_family`. Errors are thrown only here, because its profile may never be active.
std::vector<Document> documents_in(const DocumentNode& file);

}  // namespace brokersim::spring
