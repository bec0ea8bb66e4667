#include "sim/jobs/audit/audit.hpp"

#include <boost/algorithm/string.hpp>
#include <optional>

#include "sim/cli/command.hpp"
#include "sim/jobs/audit/baseline.hpp"
#include "sim/jobs/audit/proof.hpp"

namespace brokersim::cli {
namespace {

using audit::Severity;

void declare_audit(options::options_description_easy_init add) {
  add("to", takes_many("TARGET"), "list what stops a move to quorum, to a version such as 4.2, or to quorum,4.2");
  add("queues,queue", takes_many("NAMES"), "move only these; commas separate them, and * stands for any text");
  declare_set(add);
  add("fail-on", takes("LEVEL")->default_value("high"),
      "exit with 1 from this severity up: high, medium, low or never");
  add("baseline", takes("FILE"), "accept the findings whose ids it lists");
  add("write-baseline", takes("FILE"), "accept all present findings, and list them there");
  add("prove", takes("DIR"), "write for each finding a scenario whose run shows it");
  add("broker-version", takes("X.Y"), "judge by this RabbitMQ version, and not by the file's");
  add("all", "spell out every finding, with its id");
}

std::optional<Severity> read_threshold(const std::string& level) {
  for (const Severity severity : {Severity::high, Severity::medium, Severity::low}) {
    if (level == name_of(severity)) {
      return severity;
    }
  }
  if (level != "never") {
    throw InputError("--fail-on: expected high, medium, low or never, but found '" + level + "'");
  }
  return std::nullopt;
}

std::vector<std::string> queues_in(const Invocation& invocation) {
  std::vector<std::string> names;
  for (const std::string& given : invocation.texts("queues")) {
    std::vector<std::string> parts;
    for (const std::string& part : boost::split(parts, given, boost::is_any_of(","))) {
      names.push_back(boost::trim_copy(part));
    }
  }
  return names;
}

ExitStatus execute_audit(const Invocation& invocation) {
  const std::optional<Severity> threshold = read_threshold(invocation.text("fail-on"));
  audit::Audit job({invocation.files.front(), invocation.text_or_empty("broker-version"), invocation.texts("to"),
                    queues_in(invocation), invocation.texts("set")});
  audit::Findings& findings = job.findings();
  audit::Report report = job.report();
  Console console(invocation.has("json"));
  console.protect(report.file.inputs);
  if (invocation.has("baseline")) {
    console.protect({invocation.text("baseline")});
    report.stale = audit::apply_baseline(invocation.text("baseline"), findings);
  }
  const std::optional<Destination> baseline = invocation.claim("write-baseline", console);
  if (invocation.has("prove")) {
    audit::write_proofs(findings, invocation.text("prove"),
                        [&](const std::filesystem::path& name) { return console.claim(name, "--prove"); });
  }
  if (baseline) {
    write_file(*baseline, audit::baseline_of(findings));
    for (audit::Finding& finding : findings) {
      finding.accepted = true;
    }
  }
  console.print(invocation.has("json") ? json_text_of(report) : text_of(report, invocation.has("all")));
  return threshold && audit::reaches(findings, *threshold) ? breach : success;
}

}  // namespace

Command audit_command() {
  return {"audit",
          "FILE",
          "Find where a definitions file or a scenario can lose, loop or strand messages",
          "rabbitmqctl export_definitions definitions.json\n"
          "brokersim audit definitions.json --prove proofs",
          1,
          1,
          declare_audit,
          execute_audit,
          "It reads the exchanges, queues, bindings and policies, needs no load, and gives a fix for each finding. "
          "With --to, it lists what stops a migration."};
}

}  // namespace brokersim::cli
