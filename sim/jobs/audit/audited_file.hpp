#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "sim/scenario/broker_spec.hpp"
#include "sim/scenario/topology.hpp"

namespace brokersim::audit {

/// The topology of a definitions file or a scenario, without secrets.
struct AuditedFile {
  Topology topology;
  /// Exchanges, queues, bindings and policies: as an export lists them, or as a scenario and its imports add up.
  std::vector<std::pair<std::string, std::size_t>> counts;
  /// The file, and those that it names.
  std::vector<std::filesystem::path> inputs;
  BrokerSpec broker{};
  /// On what its version means for it.
  std::vector<std::string> notes{};
};

/// A `release` overrides the version that the file gives. Throws InputError.
AuditedFile read_audited_file(const std::filesystem::path& path, const std::string& release = {});

}  // namespace brokersim::audit
