#include "sim/jobs/sweep/sweep.hpp"

#include "sim/cli/job.hpp"
#include "sim/jobs/parallel/parallel.hpp"
#include "sim/jobs/sweep/tables.hpp"
#include "sim/results/run.hpp"

namespace brokersim::cli {
namespace {

SweepOptions sweep_options(const Invocation& invocation) {
  SweepOptions chosen{.seeds = invocation.number("seeds", most_runs, usual_seeds),
                      .metrics = invocation.texts("metric"),
                      .maximize = invocation.text_or_empty("maximize"),
                      .minimize = invocation.text_or_empty("minimize")};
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
  const std::size_t jobs = invocation.number("jobs", most_jobs, 0);
  Job job(invocation);
  Sweep sweep(job.sources().front(), sweep_options(invocation));
  job.console().protect(sweep.inputs());
  const std::optional<Destination> csv = job.claim_outputs("csv");
  until_interrupted([&](const auto& progress) { sweep.run(0, sweep.size(), jobs, progress); });
  const Json described = describe(sweep.study());
  if (csv) {
    write_file(*csv, sweep_csv(described));
  }
  job.publish(described, summarize_sweep);
  return status_of_sweep(described);
}

}  // namespace

Command sweep_command() {
  const auto declare = [](options::options_description_easy_init add) {
    add("vary", takes_many("PATH=A,B,C"), "try each value; may be repeated, for every combination");
    add("seeds", takes("N"), "seeds for each cell, from the scenario's; default: 10");
    add("jobs", takes("N"), "threads; default: all cores");
    add("metric", takes_many("PATH"), "also show this figure of the result; may be repeated");
    add("maximize", takes("METRIC"), "what makes a cell best; default: the fastest, then the least latency");
    add("minimize", takes("METRIC"), "the same, for a figure that should be low");
    add("csv", takes("FILE"), "write a row for each cell and metric");
    declare_common(add);
  };
  return {
      "sweep",
      "SCENARIO",
      "Run a grid of settings over several seeds, and recommend one",
      "brokersim init --out first.yaml\n"
      "brokersim sweep first.yaml --vary publishers.api.confirm.window=1,10,100 --csv windows.csv",
      1,
      1,
      declare,
      execute_sweep,
      "Each combination of values is a cell, and gets means with 95% intervals. The best is chosen among the cells\n"
      "that the faults tested, that keep up with their load, and that pass on every seed. `brokersim show` lists the\n"
      "paths. Ctrl-C keeps what has finished."};
}

}  // namespace brokersim::cli
