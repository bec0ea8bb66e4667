#include <algorithm>
#include <optional>

#include "sim/cli/command.hpp"
#include "sim/jobs/audit/baseline.hpp"
#include "sim/jobs/audit/proof.hpp"
#include "sim/jobs/audit/report.hpp"

namespace brokersim::cli {
namespace {

using audit::Severity;

void declare_audit(options::options_description_easy_init add) {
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

ExitStatus execute_audit(const Invocation& invocation) {
  const std::optional<Severity> threshold = read_threshold(invocation.text("fail-on"));
  const audit::AuditedFile file =
      audit::read_audited_file(invocation.files.front(), invocation.text_or_empty("broker-version"));
  const audit::IdleBroker broker(file.topology, file.broker);
  audit::Findings findings = audit::find_risks(broker);
  audit::Report report{file, findings, {}};
  Console console(invocation.has("json"));
  console.protect(file.inputs);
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
  const bool fails = threshold && std::any_of(findings.begin(), findings.end(), [&](const audit::Finding& finding) {
                       return !finding.accepted && finding.severity <= *threshold;
                     });
  return fails ? breach : success;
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
          "It reads the exchanges, queues, bindings and policies, needs no load, and gives a fix for each finding."};
}

}  // namespace brokersim::cli
