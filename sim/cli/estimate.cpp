#include "sim/theory/estimate.hpp"

#include <nlohmann/json.hpp>

#include "sim/cli/command.hpp"

namespace brokersim::cli {
namespace {

ExitStatus execute_estimate(const Invocation& invocation) {
  const Json result = theory::estimate(source_of(invocation, invocation.files.front()));
  print(invocation.has("json") ? to_text(result) : theory::summarize_estimate(result));
  return success;
}

}  // namespace

Command estimate_command() {
  return {"estimate",
          "SCENARIO",
          "Solve retry paths and bounded queues exactly, without simulating",
          "brokersim estimate orders.yaml --set consumers.biller.handler.failure_rate=0.2",
          1,
          1,
          declare_set,
          execute_estimate};
}

}  // namespace brokersim::cli
