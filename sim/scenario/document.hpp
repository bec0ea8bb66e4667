#pragma once

#include <filesystem>
#include <string>

#include "sim/formats/output/json.hpp"
#include "sim/scenario/source.hpp"

/// These functions write a document so that it reads back unchanged. Comments are not kept.
namespace brokersim {

Json json_of(const DocumentNode& node);
std::string yaml_of(const DocumentNode& node);
/// Writes a scalar as it is, and anything else as YAML on one line.
std::string one_line(const DocumentNode& node);

/// What to write to `file`: JSON if its name ends in .json, otherwise YAML. Without a file, the YAML has absolute
/// paths. Throws InputError if the scenario has a handler function.
std::string scenario_text(const Source& source, const std::filesystem::path& file = {});

}  // namespace brokersim
