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
  /// The numbers of exchanges, queues, bindings and policies in the export, or in the scenario with its imports.
  std::vector<std::pair<std::string, std::size_t>> counts;
  /// The audited file, and the files that it names.
  std::vector<std::filesystem::path> inputs;
  BrokerSpec broker{};
  /// Notes on what the broker's version means for the file.
  std::vector<std::string> notes{};
};

/// A `release` overrides the version that the file gives. Throws InputError.
AuditedFile read_audited_file(const std::filesystem::path& path, const std::string& release = {});

}  // namespace brokersim::audit
