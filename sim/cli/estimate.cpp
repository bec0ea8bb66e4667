#include "sim/jobs/estimate/estimate.hpp"

#include <nlohmann/json.hpp>

#include "sim/cli/command.hpp"

namespace brokersim::cli {
namespace {

ExitStatus execute_estimate(const Invocation& invocation) {
  const Json result = theory::estimate(as_set(Source::from_file(invocation.files.front()), invocation));
  print(invocation.has("json") ? to_text(result) : theory::summarize_estimate(result));
  return success;
}

}  // namespace

Command estimate_command() {
  return {
      "estimate",
      "SCENARIO",
      "Solve retry paths and bounded queues exactly, without simulating",
      "brokersim examples orders --out orders.yaml\n"
      "brokersim estimate orders.yaml --set consumers.biller.handler.failure_rate=0.2",
      1,
      1,
      declare_set,
      execute_estimate,
      "It gives the share of messages that end in each way, also where that is too rare for a run to show. It leaves\n"
      "out faults, and says what it could not solve."};
}

}  // namespace brokersim::cli
