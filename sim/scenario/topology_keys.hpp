#pragma once

#include "sim/scenario/topology.hpp"

namespace brokersim {

/// The keys that exports and scenarios share.
Keys keys_of(Topology::Exchange& exchange);
Keys keys_of(Topology::Queue& queue);
Keys keys_of(Topology::Binding& binding);
Keys keys_of(Topology::Policy& policy);
/// The keys of a queue without its backlog.
Keys declaration_keys(Topology::Queue& queue);
Key vhost_key(std::string& vhost);
/// Adds the keys that only a scenario has.
Keys with_scenario_keys(Keys shared);
Keys parameter_keys();

/// This check is stricter than the broker, which ignores the arguments and policy keys that it does not know. Names
/// that the `imported` entry has are allowed too.
void check_written_names(const DocumentNode& entry, std::string_view list, const DocumentNode* imported);

/// The types that a scenario may declare. An import may have others.
const std::vector<std::string>& exchange_types();

}  // namespace brokersim
