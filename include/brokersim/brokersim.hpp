#pragma once

/// The library's one public header: `Source` reads a scenario, and `run` gives what `brokersim run --json` prints.
/// The headers behind it may move in any release.

#include <nlohmann/json.hpp>

#include "sim/results/run.hpp"
