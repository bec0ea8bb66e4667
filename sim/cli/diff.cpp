#include "sim/jobs/diff/diff.hpp"

#include <nlohmann/json.hpp>

#include "sim/cli/hunt.hpp"
#include "sim/cli/progress.hpp"
#include "sim/jobs/audit/baseline.hpp"
#include "sim/jobs/diff/report.hpp"

namespace brokersim::cli {
namespace {

void declare_diff(options::options_description_easy_init add) {
  add("accept", takes_many("ID"), "accept the regression with this id");
  add("baseline", takes("FILE"), "accept the regressions whose ids it lists");
  add("prove", takes("DIR"), "write for each regression a scenario that passes before, and one that fails after");
  add("markdown", takes("FILE"), "write a comment for a pull request");
  add("sarif", takes("FILE"), "write the regressions as SARIF, with file and line");
  add("broker-version", takes("X.Y"), "judge both sides by this RabbitMQ version, and not by their own");
  add("budget", takes("N"), "for scenarios, the schedules of faults that each hunt tries");
  add("jobs", takes("N"), "threads; default: all cores");
  add("all", "spell out everything");
}

ExitStatus execute_diff(const Invocation& invocation) {
  Console console(invocation.has("json"));
  const std::vector<std::string> ids = invocation.texts("accept");
  std::set<std::string> accepted(ids.begin(), ids.end());
  if (invocation.has("baseline")) {
    console.protect({invocation.text("baseline")});
    accepted.merge(audit::read_ids(invocation.text("baseline")));
  }
  diff::Diff job({{invocation.files.front(), invocation.files.back()},
                  invocation.text_or_empty("broker-version"),
                  std::move(accepted),
                  hunt::read_options(hunt_options(invocation))});
  console.protect(job.inputs());
  const std::optional<Destination> markdown = invocation.claim("markdown", console);
  const std::optional<Destination> sarif = invocation.claim("sarif", console);
  with_progress([&](const Progress& progress) { job.run(progress); });
  if (invocation.has("prove")) {
    job.write_proofs(invocation.text("prove"),
                     [&](const std::filesystem::path& name) { return console.claim(name, "--prove"); });
  }
  const Json account = job.describe();
  if (markdown) {
    write_file(*markdown, diff::markdown_of(account));
  }
  if (sarif) {
    write_file(*sarif, diff::sarif_of(account));
  }
  console.print(invocation.has("json") ? to_text(account) : diff::text_of(account, invocation.has("all")));
  return account["regressions"].empty() ? success : breach;
}

}  // namespace

Command diff_command() {
  return {"diff",
          "BEFORE AFTER",
          "Find what a change to a definitions file or a scenario makes worse",
          "brokersim init --out before.yaml\n"
          "cp before.yaml after.yaml\n"
          "brokersim diff before.yaml after.yaml --markdown comment.md",
          2,
          2,
          declare_diff,
          execute_diff,
          "It compares behaviour: routes, guarantees and limits, and for scenarios also capacity and losses under\n"
          "faults. The exit status is 1 only if there is a regression."};
}

}  // namespace brokersim::cli
