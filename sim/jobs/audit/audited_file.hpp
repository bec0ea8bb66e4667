#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/scenario/broker_spec.hpp"
#include "sim/scenario/definitions.hpp"
#include "sim/scenario/source.hpp"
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
  /// An export, without its secrets and without what an import refuses.
  std::shared_ptr<const DocumentNode> definitions{};
};

/// The first two numbers of a release.
using Series = std::pair<int, int>;

/// Whether the file or the user names a release, so that it is not the default.
bool names_its_release(const AuditedFile& file);
/// The release that the file is judged by, such as 3.8.1.
std::string release_of(const AuditedFile& file);
Series series_of(const AuditedFile& file);

/// A definitions file or a scenario. It is read once, since it may be a pipe. Every function throws InputError.
class GivenFile {
 public:
  explicit GivenFile(std::filesystem::path path, bool may_be_empty = false);

  [[nodiscard]] bool is_scenario() const { return source_.has_value(); }
  /// The file must be a scenario.
  [[nodiscard]] const Source& source() const { return source_.value(); }  // NOLINT(bugprone-unchecked-optional-access)
  /// A `release` overrides the version that the file gives. An assignment is `PATH=VALUE`.
  [[nodiscard]] AuditedFile read(const std::string& release, const std::vector<std::string>& assignments = {}) const;
  /// The definitions that a scenario imports, without its changes.
  [[nodiscard]] std::optional<AuditedFile> imports() const;
  /// `file` with the topology and the version that the scenario and the assignments give it, which may be invalid.
  [[nodiscard]] AuditedFile changed(AuditedFile file, const std::vector<std::string>& assignments) const;

 private:
  std::filesystem::path path_;
  bool may_be_empty_;
  TopologyFile given_;
  /// Only a scenario has one.
  std::optional<Source> source_;
};

}  // namespace brokersim::audit
