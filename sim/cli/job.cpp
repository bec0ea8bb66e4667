#include "sim/cli/job.hpp"

#include "sim/jobs/explain/explain.hpp"
#include "sim/jobs/sweep/comparison_text.hpp"
#include "sim/results/run.hpp"
#include "sim/results/summary.hpp"

namespace brokersim::cli {

void declare_common(options::options_description_easy_init add) {
  declare_set(add);
  add("seed", takes("N"), "use this random seed instead of the scenario's");
  add("report", takes("FILE.html"), "write one self-contained page with the plots");
}

Job::Job(const Invocation& invocation) : invocation_(invocation), console_(invocation.has("json")) {
  for (const std::string& file : invocation.files) {
    Source as_written = Source::from_file(file);
    console_.protect({file});
    console_.protect(as_written.inputs());
    Source& source = sources_.emplace_back(as_set(std::move(as_written), invocation));
    console_.protect(source.inputs());
    if (invocation.has("seed")) {
      source.set({"seed"}, plain_scalar(invocation.text("seed"), "--seed"));
    }
  }
}

std::optional<Destination> Job::claim_outputs(const char* option) {
  std::optional<Destination> destination = invocation_.claim(option, console_);
  if (const auto report = invocation_.claim("report", console_)) {
    report_.emplace(*report);
  }
  return destination;
}

void Job::publish(const Json& document, std::string (*summary_of)(const Json&)) {
  const std::string text = invocation_.has("json") ? to_text(document) : summary_of(document);
  // The recommendation is printed last, even after the remark on the report.
  const std::size_t ending = document.contains("recommendation") ? text.rfind(recommendation_title) : std::string::npos;
  console_.print(text.substr(0, ending));
  if (report_) {
    write_report(document);
  }
  console_.print(text.substr(std::min(ending, text.size())));
}

void Job::write_report(const Json& document) {
  Json page = document;
  if (document.contains("causes") && document.contains("timeline") && !document.contains("stories")) {
    page["stories"] =
        with_progress([&](const auto& progress) { return explain(sources_.front(), examples_in(document), progress); });
  }
  report_->write(to_text(page));
  console_.remark("\nThe plots are in " + invocation_.text("report") + "\n");
}

ExitStatus Job::present(const Json& result) {
  publish(result, result.contains("runs") ? summarize_comparison : summarize);
  return breaks_expectations(result) ? breach : success;
}

}  // namespace brokersim::cli
