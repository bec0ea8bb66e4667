#pragma once

#include <string>
#include <vector>

#include "sim/formats/output/json.hpp"

/// What there is to apply, as the lines of a shell script, of YAML or of a properties file. The summary and the files
/// of a plan have the same lines. Each function takes the description of a fix.
namespace brokersim::fix {

using Lines = std::vector<std::string>;

Lines apply_lines(const Json& description);
/// The last command is undone first.
Lines undo_lines(const Json& description);
Lines migration_lines(const Json& description);
/// Clients that need the same are told together.
Lines client_lines(const Json& description);

}  // namespace brokersim::fix
