// The commands that simulate a load: run and compare.

#include <limits>
#include <nlohmann/json.hpp>
#include <optional>

#include "sim/cli/job.hpp"
#include "sim/jobs/parallel/parallel.hpp"
#include "sim/jobs/sweep/grid.hpp"
#include "sim/jobs/sweep/seeded_comparison.hpp"
#include "sim/results/csv_trace.hpp"
#include "sim/results/run.hpp"

namespace brokersim::cli {
namespace {

ExitStatus execute_run(const Invocation& invocation) {
  Job job(invocation);
  std::optional<OutputFile> file;
  std::optional<CsvTrace> trace;
  if (const auto destination = job.claim_outputs("trace")) {
    trace.emplace(file.emplace(*destination));
  }
  const Json result = with_progress([&](const auto& progress) {
    return run(job.sources().front(), {trace ? &*trace : nullptr, progress});
  });
  if (trace) {
    trace->flush();
    file->commit();
  }
  return job.present(result);
}

ExitStatus execute_compare(const Invocation& invocation) {
  const CompareOptions chosen{.strategies = invocation.list("strategies"),
                              .as_written = invocation.files.size() > 1,
                              .seeds = invocation.number("seeds", most_runs, 1),
                              .jobs = invocation.number("jobs", most_jobs, 0)};
  if (invocation.has("strategies") && chosen.as_written) {
    throw InputError("--strategies goes with one scenario; several are compared as they are written");
  }
  Job job(invocation);
  job.claim_outputs();
  return job.present(
      with_progress([&](const auto& progress) { return compare_over_seeds(job.sources(), chosen, progress); }));
}

}  // namespace

Command run_command() {
  const auto declare = [](options::options_description_easy_init add) {
    declare_common(add);
    add("trace", takes("FILE"), "write every event of every message as CSV");
  };
  return {"run",
          "SCENARIO",
          "Run a scenario and account for every message",
          "brokersim examples orders --out orders.yaml\n"
          "brokersim run orders.yaml --set publishers.shop.confirm.window=500 --report orders.html",
          1,
          1,
          declare,
          execute_run,
          "It prints how fast the system went, how many messages were lost, duplicated or stuck, and the setting that\n"
          "prevents each loss. The exit status is 1 if the scenario's `expect` fails."};
}

Command compare_command() {
  const auto declare = [](options::options_description_easy_init add) {
    add("strategies", takes("LIST"),
        "which to run, each as NAME or NAME:WINDOW; default: none,single,batch,async,transaction");
    add("seeds", takes("N"), "compare on so many seeds, with 95% intervals");
    add("jobs", takes("N"), "threads for the seeds; default: all cores");
    declare_common(add);
  };
  return {"compare",
          "SCENARIO...",
          "Compare confirm strategies on one scenario, or several scenarios",
          "brokersim examples confirm-strategies --out shop.yaml\n"
          "brokersim compare shop.yaml --strategies none,single,batch:100,async:1000 --report shop.html",
          1,
          std::numeric_limits<std::size_t>::max(),
          declare,
          execute_compare,
          "With one scenario, its publishers try each way of waiting for confirms against the same faults. Several\n"
          "scenarios are each run as they are written. It ends with a recommendation. The exit status is 1 if a\n"
          "run does not meet its `expect`, or a fault did not test it."};
}

}  // namespace brokersim::cli
