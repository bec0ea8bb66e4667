#pragma once

namespace brokersim::cli {

enum ExitStatus : int { success = 0, breach = 1, bad_input = 2, internal_error = 3, interrupted = 130 };

}  // namespace brokersim::cli
