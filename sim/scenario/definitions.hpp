#pragma once

#include <filesystem>

#include "sim/input/node.hpp"

namespace brokersim {

/// Whether this is what RabbitMQ exports, and not a scenario.
bool looks_like_definitions(const Node& document);

/// Keeps only the topology. Users, permissions, and the credentials in any URI go here, so nothing later can show them.
Node without_secrets(Node definitions);

/// Reads a definitions file, without secrets.
Node read_definitions(const std::filesystem::path& path);

}  // namespace brokersim
