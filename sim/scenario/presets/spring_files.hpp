#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "sim/formats/input/document_node.hpp"
#include "sim/scenario/presets/spring_syntax.hpp"

namespace brokersim::spring {

/// A Spring file and those of its profiles, by their names from `directory`. Each keeps only the values that can
/// matter to a simulation, so that a scenario holds no password. Throws InputError if `name` cannot be read.
std::map<std::string, DocumentNode> read_family(const std::filesystem::path& directory, const std::string& name);

/// Of one of those files. A mistake in it is thrown only here, because its profile may never be active.
std::vector<Document> documents_in(const DocumentNode& file);

}  // namespace brokersim::spring
