#pragma once

#include <filesystem>

#include "sim/formats/input/document_node.hpp"

namespace brokersim {

/// Whether this is what RabbitMQ exports, and not a scenario.
bool looks_like_definitions(const DocumentNode& document);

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
  DocumentNode document;
};

/// Throws InputError, also for a file of another known kind.
TopologyFile read_topology_file(const std::filesystem::path& path);

/// Without secrets, and with what the export left out.
DocumentNode as_on_the_broker(DocumentNode definitions);

/// Reads a definitions file in any wrapping, `as_on_the_broker`.
DocumentNode read_definitions(const std::filesystem::path& path);

}  // namespace brokersim
