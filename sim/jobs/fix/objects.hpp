#pragma once

#include <nlohmann/json.hpp>

#include "sim/formats/output/json.hpp"
#include "sim/scenario/scenario.hpp"

/// The objects of a broker as entries of a definitions file, and how two sets of them differ.
namespace brokersim::fix {

/// One version of a system.
struct Version {
  Source source;
  Scenario scenario;
};

/// An entry is null on the side where the object does not exist.
struct Difference {
  /// `exchanges`, `queues`, `bindings`, `policies` or `parameters`.
  std::string list;
  Json before;
  Json after;

  [[nodiscard]] const Json& entry() const { return after.is_null() ? before : after; }
  [[nodiscard]] bool is_alteration() const { return !before.is_null() && !after.is_null(); }
  [[nodiscard]] bool is_policy() const;
};

using Differences = std::vector<Difference>;

Json entry_of(const Topology::Binding& binding);
Json entry_of(const Topology::Policy& policy);

/// The exchanges come first, then the queues, the bindings, the policies and the parameters.
Differences differences_of(const Version& before, const Version& after);

/// A definitions file with only the objects that are new or changed. Shovels are left out, because their logins are not
/// known and an import would replace them.
Json definitions_of(const Differences& differences);
/// The whole export of `before`, without its secrets, as `after` changes it.
Json export_of(const Version& before, const Version& after);

}  // namespace brokersim::fix
