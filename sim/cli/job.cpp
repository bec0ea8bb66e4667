#include "sim/cli/job.hpp"

#include "sim/analysis/run.hpp"
#include "sim/explain/explain.hpp"
#include "sim/sweep/tables.hpp"

namespace brokersim::cli {

void declare_common(options::options_description_easy_init add) {
  declare_set(add);
  add("seed", options::value<std::string>()->value_name("N"), "use this seed")(
      "report", options::value<std::string>()->value_name("FILE.html"), "write one self-contained page with the plots");
}

Job::Job(const Invocation& invocation) : invocation_(invocation) {
  for (const std::string& file : invocation.files) {
    Source& source = sources_.emplace_back(source_of(invocation, file));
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

void Job::publish(const Json& document, std::string (*summary_of)(const Json&)) {
  const bool as_json = invocation_.has("json");
  print(as_json ? to_text(document) : summary_of(document));
  if (!report_) {
    return;
  }
  Json page = document;
  if (document.contains("causes") && document.contains("timeline")) {
    page["stories"] =
        with_progress([&](const auto& progress) { return explain(sources_.front(), examples_in(document), progress); });
  }
  report_->write(to_text(page));
  print(as_json ? "" : "\nThe plots are in " + invocation_.text("report") + "\n");
}

ExitStatus Job::present(const Json& result) {
  publish(result, summarize_seeded);
  return breaks_expectations(result) ? breach : success;
}

}  // namespace brokersim::cli
