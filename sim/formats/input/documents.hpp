#pragma once

#include "sim/formats/input/document_node.hpp"

/// For files that are not brokersim's own, and may hold several documents. Each function throws InputError.
namespace brokersim {

/// Without the empty ones.
std::vector<DocumentNode> parse_yaml_stream(std::string text, const std::string& source, bool has_lines = true);
/// A null value at `start` if there is none.
DocumentNode the_only(std::vector<DocumentNode> documents, const Location& start);

/// Of the text of a file: JSON if its name ends in .json, otherwise YAML.
std::vector<DocumentNode> parse_documents(std::string text, const std::filesystem::path& path);
/// The document of a file that must have only one, checked for slips.
DocumentNode only_document(std::vector<DocumentNode> documents, const std::filesystem::path& path);

bool is_json_file(const std::filesystem::path& path);

}  // namespace brokersim
