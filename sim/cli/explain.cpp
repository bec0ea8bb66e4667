#include "sim/jobs/explain/explain.hpp"

#include "sim/cli/job.hpp"

namespace brokersim::cli {
namespace {

ExitStatus execute_explain(const Invocation& invocation) {
  const Invocation of_scenario{invocation.values, {invocation.files.front()}};
  Job job(of_scenario);
  job.claim_outputs();
  const Json stories = with_progress(
      [&](const auto& progress) { return explain(job.sources().front(), {invocation.files.back()}, progress); });
  job.publish(stories.front(), tell);
  return success;
}

}  // namespace

Command explain_command() {
  return {"explain",
          "SCENARIO MESSAGE",
          "Tell what happened to one message, and why",
          "brokersim examples orders --out orders.yaml\n"
          "brokersim explain orders.yaml shop/1042",
          2,
          2,
          declare_common,
          execute_explain,
          "MESSAGE is a publisher's name and a number from 1. `brokersim run` names one for each cause of loss."};
}

}  // namespace brokersim::cli
