#pragma once

#include <filesystem>
#include <string>

namespace brokersim {

inline constexpr const char* how_to_export =
    "`rabbitmqctl export_definitions definitions.json` on a node of the broker writes its definitions, and so does "
    "GET /api/definitions";

/// Throws InputError if the start of a file shows it to be of a kind that people mistake for definitions. `is_searched`
/// says that the file could be parsed, and holds no definitions.
void refuse_other_kinds(std::string start, const std::filesystem::path& path, bool is_searched);

}  // namespace brokersim
