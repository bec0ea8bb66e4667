#include <algorithm>
#include <optional>

#include "sim/audit/baseline.hpp"
#include "sim/audit/proof.hpp"
#include "sim/audit/report.hpp"
#include "sim/cli/command.hpp"
#include "sim/output/output_file.hpp"
#include "sim/output/text.hpp"

namespace brokersim::cli {
namespace {

using audit::Severity;

void declare_audit(options::options_description_easy_init add) {
  const auto text = [](const char* name) { return options::value<std::string>()->value_name(name); };
  add("fail-on", text("LEVEL")->default_value("high"), "exit with 1 from this severity up: high, medium, low or never");
  add("baseline", text("FILE"), "accept the findings whose ids it lists");
  add("write-baseline", text("FILE"), "accept all present findings, and list them there");
  add("prove", text("DIR"), "write for each finding a scenario whose run shows it");
  add("broker-version", text("X.Y"), "judge by this RabbitMQ version, and not by the file's");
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
  const audit::AuditedFile file = audit::read_audited_file(
      invocation.files.front(), invocation.has("broker-version") ? invocation.text("broker-version") : "");
  const audit::IdleBroker broker(file.topology, file.broker);
  audit::Findings findings = audit::find_risks(broker);
  audit::Report report{file, findings, {}};
  if (invocation.has("baseline")) {
    report.stale = audit::apply_baseline(invocation.text("baseline"), findings);
  }
  if (invocation.has("write-baseline")) {
    OutputFile baseline(invocation.text("write-baseline"), file.inputs);
    baseline.write(audit::baseline_of(findings));
    baseline.commit();
    for (audit::Finding& finding : findings) {
      finding.accepted = true;
    }
  }
  if (invocation.has("prove")) {
    audit::write_proofs(findings, invocation.text("prove"), file.inputs);
  }
  print(invocation.has("json") ? json_text_of(report) : printable(text_of(report, invocation.has("all"))));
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
          "brokersim audit definitions.json --prove proofs",
          1,
          1,
          declare_audit,
          execute_audit};
}

}  // namespace brokersim::cli
