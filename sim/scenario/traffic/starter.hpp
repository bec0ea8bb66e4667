#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace brokersim::traffic {

/// A commented scenario with the traffic of a whole system. `files` are an export, and any replies, scrapes and
/// rabbitmq.conf. Their paths are written relative to `directory`, or absolute if that is empty. `interval` is the
/// value for `traffic.interval`, or empty. Throws InputError if the scenario would not be valid.
std::string starter_scenario(const std::vector<std::filesystem::path>& files, const std::filesystem::path& directory,
                             const std::string& interval);

}  // namespace brokersim::traffic
