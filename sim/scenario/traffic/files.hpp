#pragma once

#include <filesystem>

#include "sim/scenario/traffic/readings.hpp"

/// The files of `traffic`, which are told apart by what is in them.
namespace brokersim::traffic {

/// What a scenario keeps of a file: enough to give its figures, and no secret. Throws InputError for any other kind of
/// file.
std::string attachment_of(const std::filesystem::path& path);

/// Takes the name and the attachment of each file. Throws InputError if together they give no rate for any queue.
Readings read_files(const std::vector<std::pair<std::string, std::string_view>>& files, std::optional<double> interval);

}  // namespace brokersim::traffic
