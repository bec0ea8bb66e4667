#include "sim/jobs/limit/limit.hpp"

#include "sim/cli/job.hpp"
#include "sim/jobs/limit/account.hpp"
#include "sim/jobs/parallel/parallel.hpp"

namespace brokersim::cli {
namespace {

ExitStatus execute_limit(const Invocation& invocation) {
  const std::size_t jobs = invocation.number("jobs", most_jobs, 0);
  Job job(invocation);
  limit::Limit question(job.sources().front(),
                        {.max = invocation.text_or_empty("max"),
                         .min = invocation.text_or_empty("min"),
                         .low = invocation.text_or_empty("low"),
                         .high = invocation.text_or_empty("high"),
                         .seeds = invocation.number("seeds", limit::most_seeds, limit::usual_seeds)});
  job.claim_outputs();
  until_interrupted([&](const auto& progress) { question.run(jobs, progress); });
  const Json account = question.describe();
  job.publish(account, limit::summarize);
  return account["complete"] == false ? interrupted : limit::is_sound(account) ? success : breach;
}

}  // namespace

Command limit_command() {
  const auto declare = [](options::options_description_easy_init add) {
    add("max", takes("PATH"), "find the highest value of this key that passes");
    add("min", takes("PATH"), "find the lowest");
    add("low", takes("VALUE"), "try nothing below this; default: as far as it takes");
    add("high", takes("VALUE"), "try nothing above this");
    add("seeds", takes("N"), "seeds that the answer must pass on, from the scenario's; default: 5");
    add("jobs", takes("N"), "threads; default: all cores");
    declare_common(add);
  };
  return {
      "limit",
      "SCENARIO",
      "Find the fewest consumers, the highest load or the longest outage that still passes",
      "brokersim init --out first.yaml\n"
      "brokersim limit first.yaml --min consumers.worker.instances",
      1,
      1,
      declare,
      execute_limit,
      "It starts from the scenario's value, and says what breaks first beyond the limit. `brokersim show` lists the\n"
      "paths. The exit status is 1 if nothing passes, if passing is not monotonic, or if the limit is undecided."};
}

}  // namespace brokersim::cli
