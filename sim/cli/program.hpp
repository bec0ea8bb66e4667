#pragma once

#include <functional>

/// What `brokersim` and `brokersim-measure` have in common as processes.
namespace brokersim::cli {

enum ExitStatus : int { success = 0, breach = 1, bad_input = 2, internal_error = 3, interrupted = 130 };

/// Sets up the signals, and turns an exception of `body` into a message and an exit status.
ExitStatus run_program(const std::function<ExitStatus()>& body);

}  // namespace brokersim::cli
