#pragma once

#include <filesystem>

#include "sim/input/node.hpp"

namespace brokersim {

/// Whether this is what RabbitMQ exports, and not a scenario.
bool looks_like_definitions(const Node& document);

/// A file that should be a scenario or definitions.
struct TopologyFile {
  enum class Kind : std::uint8_t {
    /// Or else nothing that is known.
    scenario,
    /// Only the lists that both have, in YAML. A broker could not import it.
    bare_lists,
    definitions,
    /// Definitions from Kubernetes manifests or Helm values.
    unwrapped
  };

  Kind kind;
  /// With its secrets.
  Node document;
};

/// Throws InputError, also for a file of another known kind.
TopologyFile read_topology_file(const std::filesystem::path& path);

/// Without secrets, and with what the export left out.
Node as_on_the_broker(Node definitions);

/// Reads a definitions file in any wrapping, `as_on_the_broker`.
Node read_definitions(const std::filesystem::path& path);

}  // namespace brokersim
