// The commands that simulate a load: run and compare.

#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <sstream>

#include "sim/analysis/run.hpp"
#include "sim/cli/job.hpp"
#include "sim/output/csv_trace.hpp"
#include "sim/sweep/grid.hpp"
#include "sim/sweep/parallel.hpp"
#include "sim/sweep/seeded_comparison.hpp"

namespace brokersim::cli {
namespace {

ExitStatus execute_run(const Invocation& invocation) {
  if (invocation.has("trace") && invocation.has("report") && invocation.text("trace") == invocation.text("report")) {
    throw InputError("--trace and --report name the same file");
  }
  Job job(invocation);
  std::optional<OutputFile> file;
  std::optional<CsvTrace> trace;
  if (invocation.has("trace")) {
    trace.emplace(file.emplace(invocation.text("trace"), job.inputs()));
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
  CompareOptions chosen{.as_written = invocation.files.size() > 1,
                        .seeds = invocation.number("seeds", most_runs, 1),
                        .jobs = invocation.number("jobs", most_jobs, 0)};
  if (invocation.has("strategies")) {
    if (invocation.files.size() > 1) {
      throw InputError("--strategies goes with one scenario; several are compared as they are written");
    }
    std::istringstream list(invocation.text("strategies"));
    for (std::string strategy; std::getline(list >> std::ws, strategy, ',');) {
      chosen.strategies.push_back(strategy);
    }
  }
  Job job(invocation);
  return job.present(
      with_progress([&](const auto& progress) { return compare_over_seeds(job.sources(), chosen, progress); }));
}

}  // namespace

Command run_command() {
  const auto declare = [](options::options_description_easy_init add) {
    declare_common(add);
    add("trace", options::value<std::string>()->value_name("FILE"), "write every event of every message as CSV");
  };
  return {"run",
          "SCENARIO",
          "Run a scenario and account for every message",
          "brokersim run orders.yaml --set publishers.shop.confirm.window=500 --report orders.html",
          1,
          1,
          declare,
          execute_run};
}

Command compare_command() {
  const auto declare = [](options::options_description_easy_init add) {
    add("strategies", options::value<std::string>()->value_name("LIST"),
        "default: none,single,batch,async,transaction");
    add("seeds", options::value<std::string>()->value_name("N"), "compare on so many seeds, with 95% intervals");
    add("jobs", options::value<std::string>()->value_name("N"), "threads for the seeds; default: all cores");
    declare_common(add);
  };
  return {"compare",
          "SCENARIO...",
          "Compare confirm strategies on one scenario, or several scenarios",
          "brokersim compare orders.yaml --strategies none,single,batch:100,async:1000",
          1,
          std::numeric_limits<std::size_t>::max(),
          declare,
          execute_compare};
}

}  // namespace brokersim::cli
