#pragma once

#include <array>

#include "core/policy.hpp"
#include "sim/formats/input/keys.hpp"

namespace brokersim {

/// The names are in the order of core::PolicyScope.
inline constexpr std::array policy_scope_names{"all",           "exchanges", "queues", "classic_queues",
                                               "quorum_queues", "streams"};

/// Scripts spell the scope `apply_to`, and definitions `apply-to`.
Keys policy_keys(core::Policy& policy, std::string_view scope_key);

/// Reads queue arguments, exchange arguments or a policy's definition as people write them: an exchange called 2024 is
/// still a name, and 1e6 is still a count.
core::Table read_settings(const DocumentNode& node);

/// Every key that a policy of RabbitMQ or its bundled plugins can have.
const std::vector<std::string>& known_policy_keys();
void check_policy_key_names(const DocumentNode& definition);

}  // namespace brokersim
