#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/routing/exchange.hpp"

namespace brokersim::audit {

/// A message that is made up to ask the broker where it would go.
struct Probe {
  std::string exchange;
  std::string key;
  core::Table headers{};
  /// The topology does not spell out its key, so publishers may well use others.
  bool is_guess = false;
};

/// One that this binding of the exchange matches. A consistent-hash exchange may send it to any binding.
Probe probe_for(const core::Exchange& exchange, const core::Binding& binding);
/// Different ones that between them meet every binding of the exchange.
std::vector<Probe> probes_for(const core::Exchange& exchange);
/// One that no binding of the exchange matches, unless they catch everything.
std::optional<Probe> stray_probe_for(const core::Exchange& exchange);

core::Table properties_of(const Probe& probe);

}  // namespace brokersim::audit
