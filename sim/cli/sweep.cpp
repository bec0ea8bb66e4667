#include "sim/sweep/sweep.hpp"

#include "sim/analysis/run.hpp"
#include "sim/cli/job.hpp"
#include "sim/sweep/parallel.hpp"
#include "sim/sweep/tables.hpp"

namespace brokersim::cli {
namespace {

SweepOptions sweep_options(const Invocation& invocation) {
  SweepOptions chosen{.seeds = invocation.number("seeds", most_runs, usual_seeds),
                      .metrics = invocation.texts("metric"),
                      .maximize = invocation.has("maximize") ? invocation.text("maximize") : "",
                      .minimize = invocation.has("minimize") ? invocation.text("minimize") : ""};
  for (const std::string& text : invocation.texts("vary")) {
    chosen.axes.push_back(parse_axis(text, "--vary"));
  }
  return chosen;
}

ExitStatus status_of_sweep(const Json& sweep) {
  ExitStatus status = breaks_expectations(sweep) ? breach : success;
  for (const Json& cell : sweep["cells"]) {
    if (!cell["error"].is_null()) {
      status = std::max(status, cell["error"]["internal"] == true ? internal_error : bad_input);
    }
  }
  return sweep["complete"] == true ? status : interrupted;
}

ExitStatus execute_sweep(const Invocation& invocation) {
  if (invocation.has("csv") && invocation.has("report") && invocation.text("csv") == invocation.text("report")) {
    throw InputError("--csv and --report name the same file");
  }
  const std::size_t jobs = invocation.number("jobs", most_jobs, 0);
  Job job(invocation);
  Sweep sweep(job.sources().front(), sweep_options(invocation));
  std::optional<OutputFile> csv;
  if (invocation.has("csv")) {
    csv.emplace(invocation.text("csv"), job.inputs());
  }
  until_interrupted([&](const auto& progress) { sweep.run(0, sweep.size(), jobs, progress); });
  const Json described = describe(sweep.study());
  if (csv) {
    csv->write(sweep_csv(described));
    csv->commit();
  }
  job.publish(described, summarize_sweep);
  return status_of_sweep(described);
}

}  // namespace

Command sweep_command() {
  const auto declare = [](options::options_description_easy_init add) {
    add("vary", options::value<std::vector<std::string>>()->value_name("PATH=A,B,C"),
        "try each value; may be repeated, for every combination");
    add("seeds", options::value<std::string>()->value_name("N"),
        "seeds for each cell, from the scenario's; default: 10");
    add("jobs", options::value<std::string>()->value_name("N"), "threads; default: all cores");
    add("metric", options::value<std::vector<std::string>>()->value_name("PATH"),
        "also show this figure of the result; may be repeated");
    add("maximize", options::value<std::string>()->value_name("METRIC"), "what makes a cell best; default: throughput");
    add("minimize", options::value<std::string>()->value_name("METRIC"), "the same, for a figure that should be low");
    add("csv", options::value<std::string>()->value_name("FILE"), "write a row for each cell and metric");
    declare_common(add);
  };
  return {"sweep",
          "SCENARIO",
          "Run a grid of settings over several seeds, and name the best",
          "brokersim sweep orders.yaml --vary publishers.shop.confirm.window=1,10,100 --seeds 20",
          1,
          1,
          declare,
          execute_sweep};
}

}  // namespace brokersim::cli
