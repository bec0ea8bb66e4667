#pragma once

#include <string>
#include <vector>

#include "sim/scenario/presets/spring_environment.hpp"

namespace brokersim::spring {

inline constexpr std::string_view prefix = "spring.rabbitmq.";

/// Notes the keys that Spring ignores whatever the other settings are: unknown, misplaced or removed ones.
void note_unbound_keys(const Environment& environment, int boot_version);

/// The properties below `spring.rabbitmq.<section>` that Spring binds, except those that only say where to connect.
std::vector<const Property*> bound_properties(const Environment& environment, int boot_version,
                                              const std::string& section);

}  // namespace brokersim::spring
