#pragma once

#include "sim/formats/input/document_node.hpp"

/// Reads files that are not brokersim's own, and may hold several documents. Each function throws InputError.
namespace brokersim {

/// Empty documents are left out.
std::vector<DocumentNode> parse_yaml_stream(std::string text, const std::string& source, bool has_lines = true);
/// Returns the single document, or a null value at `start` if there is none. A second document is an error.
DocumentNode the_only(std::vector<DocumentNode> documents, const Location& start);

/// Parses the text of a file, as JSON if the name ends in .json and otherwise as YAML.
std::vector<DocumentNode> parse_documents(std::string text, const std::filesystem::path& path);
/// Returns the document of a file that must have only one. YAML is checked with `refuse_broken_pairs`.
DocumentNode only_document(std::vector<DocumentNode> documents, const std::filesystem::path& path);

bool is_json_file(const std::filesystem::path& path);

}  // namespace brokersim
