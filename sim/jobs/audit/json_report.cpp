
#include "sim/formats/output/format_version.hpp"
#include "sim/formats/output/json_object.hpp"
#include "sim/jobs/audit/report.hpp"
#include "sim/results/result.hpp"

namespace brokersim::audit {

std::string json_text_of(const Report& report) {
  Json counts = Json::object();
  for (const auto& [name, count] : report.file.counts) {
    counts[name] = count;
  }
  Json findings = Json::array();
  for (const Finding& finding : report.findings) {
    Json entry = object_of({{"id", finding.id()},
                            {"rule", finding.rule->name},
                            {"severity", name_of(finding.severity)},
                            {"vhost", finding.vhost()},
                            {"object", finding.object},
                            {"message", finding.message},
                            {"risk", finding.rule->risk},
                            {"fix", finding.rule->fix},
                            {"accepted", finding.accepted}});
    if (!finding.proof.empty()) {
      entry["proof"] = finding.proof;
      entry["proof_is_edited"] = finding.proof_is_edited;
    } else if (!finding.no_proof.empty()) {
      entry["proof"] = nullptr;
      entry["no_proof"] = finding.no_proof;
    }
    findings.push_back(std::move(entry));
  }
  return to_text(object_of({{"format_version", format_version},
                            {"version", name_of(report.file.broker.release.version())},
                            {"notes", report.file.notes},
                            {"counts", std::move(counts)},
                            {"findings", std::move(findings)},
                            {"stale_baseline", report.stale},
                            {"not_modelled", describe_unmodelled(report.file.topology)}}));
}

}  // namespace brokersim::audit
