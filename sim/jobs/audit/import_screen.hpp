#pragma once

#include <string>
#include <vector>

#include "sim/scenario/release.hpp"
#include "sim/scenario/topology.hpp"

namespace brokersim::audit {

/// The broker that would import a file, and whether the file is written for an import.
struct Importer {
  Release release;
  /// False for the lists of a scenario, which may rely on defaults and on names without quotes.
  bool is_literal = true;

  /// Reads arguments, or a policy's definition.
  [[nodiscard]] core::Table settings_in(const DocumentNode& table) const;
};

/// Why the import of one entry would fail.
struct Objections {
  std::vector<std::string> reasons;
  /// Nothing can be made of the entry.
  bool is_unreadable = false;

  void require(const DocumentNode& entry, const char* key);
};

/// Finds what an import into an empty broker would refuse, and takes that out of the definitions, so that the rest can
/// be audited. Bindings to what is missing, and policies for mirroring, stay: they have rules of their own.
std::vector<Topology::Refusal> screen_import(DocumentNode& definitions, const Importer& importer);

/// Like `screen_import`, for one policy.
void screen_policy(DocumentNode& policy, bool is_operator_policy, const Importer& importer, Objections& objections);
/// Whether the value is a valid `max-age`, such as 7D.
bool is_an_age(const core::Value& value);

}  // namespace brokersim::audit
