#pragma once

#include "sim/scenario/presets/rules.hpp"
#include "sim/scenario/presets/spring_environment.hpp"

namespace brokersim::spring {

/// A client that takes its settings from a Spring file.
struct Reader {
  /// The client as the scenario has it.
  const DocumentNode& client;
  int boot_version = 0;
  bool is_consumer = false;
  /// Whether a client of the other role reads the same file, and so accounts for that role's keys.
  bool has_counterpart = false;
  /// The vhosts that the scenario knows.
  std::vector<std::string> vhosts;
};

/// Translates the properties into rules, and notes each key that has no effect in Spring or here.
void add_rules(const Environment& environment, const Reader& reader, presets::Defaults& defaults);

}  // namespace brokersim::spring
