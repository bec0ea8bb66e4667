#pragma once

#include "sim/scenario/scenario.hpp"

namespace brokersim {

/// Throws InputError unless the scenario has programs exactly when the command starts them.
void check_audience(const Scenario& scenario, const DocumentNode& document);

/// Real clients bring their own delays, so the broker takes only the time that the document asks for.
void prepare_for_real_clients(Scenario& scenario, const DocumentNode& document, const std::filesystem::path& directory);

/// Checks the keys that depend on how the program runs, and gives them their defaults. Throws InputError.
void complete_program(ProgramSpec& program, const Scenario& scenario, const DocumentNode& node);

}  // namespace brokersim
