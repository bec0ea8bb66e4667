#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/routing/exchange.hpp"

namespace brokersim::probing {

/// A message that is made up to ask the broker where it would go.
struct Probe {
  std::string exchange;
  std::string key;
  core::Table headers{};
  /// The topology does not spell out the routing key, so publishers may well use other keys.
  bool is_guess = false;
};

/// A probe that this binding of the exchange matches. A consistent-hash exchange may send it to any binding.
Probe probe_for(const core::Exchange& exchange, const core::Binding& binding);
/// Distinct probes that between them match every binding of the exchange.
std::vector<Probe> probes_for(const core::Exchange& exchange);
/// A probe that no binding of the exchange matches, or nothing if the bindings catch everything.
std::optional<Probe> stray_probe_for(const core::Exchange& exchange);
/// How every key begins that the probe's binding matches.
std::string certain_start_of(const Probe& probe);

core::Table properties_of(const Probe& probe);

}  // namespace brokersim::probing
