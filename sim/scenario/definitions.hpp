#pragma once

#include <filesystem>

#include "sim/scenario/secrets.hpp"

namespace brokersim {

/// Whether this is what RabbitMQ exports, and not a scenario.
bool looks_like_definitions(const Node& document);

/// Reads a definitions file, without secrets.
Node read_definitions(const std::filesystem::path& path);

}  // namespace brokersim
