#pragma once

#include <functional>

#include "sim/formats/output/json.hpp"
#include "sim/scenario/source.hpp"
#include "sim/world/ledger/trace.hpp"

namespace brokersim {

struct RunOptions {
  TraceSink* trace = nullptr;
  /// Called now and then with the part that is done, from 0 to 1. It may throw to end the run.
  std::function<void(double)> progress;
};

/// Throws InputError for whatever `run` would refuse.
void validate(const Source& source);

/// What `run --json` prints. The command line and Python both come through here.
Json run(const Source& source, const RunOptions& options = {});

/// Gives only the `expect` part of the result of `run`.
Json run_for_verdict(const Source& source);

/// For a result, a comparison or a sweep: whether any expectation failed.
bool breaks_expectations(const Json& result);

}  // namespace brokersim
