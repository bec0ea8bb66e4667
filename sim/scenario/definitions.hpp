#pragma once

#include <filesystem>

#include "sim/formats/input/document_node.hpp"

namespace brokersim {

/// Whether the document is a RabbitMQ export, and not a scenario.
bool looks_like_definitions(const DocumentNode& document);

/// A file that should be a scenario or definitions.
struct TopologyFile {
  enum class Kind : std::uint8_t {
    /// A scenario, or a file of no known kind.
    scenario,
    /// YAML with only the lists that scenarios and definitions share. A broker could not import it.
    bare_lists,
    definitions,
    /// Definitions from Kubernetes manifests or Helm values.
    unwrapped
  };

  Kind kind;
  /// The document still has its secrets.
  DocumentNode document;
};

/// Throws InputError if the file is unreadable, or is of another known kind.
TopologyFile read_topology_file(const std::filesystem::path& path);

/// Removes the secrets, and adds the objects that the export left out.
DocumentNode as_on_the_broker(DocumentNode definitions);

/// Reads a definitions file in any wrapping, and applies `as_on_the_broker`.
DocumentNode read_definitions(const std::filesystem::path& path);

}  // namespace brokersim
