#pragma once

#include <optional>
#include <vector>

#include "sim/formats/input/document_node.hpp"

namespace brokersim {

/// The lists of a definitions file that bear on messages.
const std::vector<std::string>& topology_lists();

/// The definitions that Kubernetes manifests or Helm values hold, as one document; nothing if they hold none.
/// Throws InputError.
std::optional<DocumentNode> unwrap_definitions(const std::vector<DocumentNode>& documents);

}  // namespace brokersim
