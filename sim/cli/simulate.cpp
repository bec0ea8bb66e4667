// The commands that simulate a load: run and compare.

#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <sstream>

#include "sim/analysis/compare.hpp"
#include "sim/cli/command.hpp"
#include "sim/cli/progress.hpp"
#include "sim/cli/report.hpp"
#include "sim/output/csv_trace.hpp"
#include "sim/output/summary.hpp"

namespace brokersim::cli {
namespace {

void declare_common(options::options_description_easy_init add) {
  add("set", options::value<std::vector<std::string>>()->value_name("PATH=VALUE"),
      "change a key of the scenario; may be repeated")("seed", options::value<std::string>()->value_name("N"),
                                                       "use this seed")(
      "report", options::value<std::string>()->value_name("FILE.html"), "write one self-contained page with the plots");
}

/// The scenarios of an invocation, and where their results go.
class Job {
 public:
  explicit Job(const Invocation& invocation) : invocation_(invocation) {
    for (const std::string& file : invocation.files) {
      Source& source = sources_.emplace_back(Source::from_file(file));
      if (invocation.has("set")) {
        for (const std::string& assignment : invocation.values["set"].as<std::vector<std::string>>()) {
          source.assign(assignment, "--set");
        }
      }
      if (invocation.has("seed")) {
        source.set({"seed"}, {.kind = Node::Kind::scalar,
                              .text = invocation.text("seed"),
                              .where = {std::make_shared<const std::string>("--seed")}});
      }
      inputs_.emplace_back(file);
      for (const std::filesystem::path& input : source.inputs()) {
        inputs_.push_back(input);
      }
    }
    if (invocation.has("report")) {
      report_.emplace(invocation.text("report"), inputs_);
    }
  }

  [[nodiscard]] const std::vector<Source>& sources() const { return sources_; }
  [[nodiscard]] const std::vector<std::filesystem::path>& inputs() const { return inputs_; }

  ExitStatus present(const Json& result) {
    const bool as_json = invocation_.has("json");
    print(as_json ? to_text(result) : summarize(result));
    if (report_) {
      report_->write(to_text(result));
      print(as_json ? "" : "\nThe plots are in " + invocation_.text("report") + "\n");
    }
    return breaks_expectations(result) ? breach : success;
  }

 private:
  const Invocation& invocation_;
  std::vector<Source> sources_;
  std::vector<std::filesystem::path> inputs_;
  std::optional<Report> report_;
};

template <typename Simulate>
Json with_progress(Simulate simulate) {
  ProgressLine line;
  return simulate([&line](double fraction) { line.update(fraction); });
}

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
  std::vector<std::string> strategies;
  if (invocation.has("strategies")) {
    if (invocation.files.size() > 1) {
      throw InputError("--strategies goes with one scenario; several are compared as they are written");
    }
    std::istringstream list(invocation.text("strategies"));
    for (std::string strategy; std::getline(list >> std::ws, strategy, ',');) {
      strategies.push_back(strategy);
    }
  }
  Job job(invocation);
  return job.present(with_progress([&](const auto& progress) {
    return job.sources().size() > 1 ? compare_scenarios(job.sources(), progress)
                                    : compare_strategies(job.sources().front(), strategies, progress);
  }));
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
