#include "sim/formats/output/format_version.hpp"
#include "sim/formats/output/json_object.hpp"
#include "sim/jobs/audit/report.hpp"
#include "sim/results/result.hpp"

namespace brokersim::audit {
namespace {

Json entry_of(const Finding& finding, bool is_of_a_move) {
  const remedies::Remedy remedy = finding.remedy();
  Json entry = object_of({{"id", finding.id()},
                          {"rule", finding.rule->name},
                          {"severity", name_of(finding.severity)},
                          {"vhost", finding.vhost()},
                          {"object", finding.object},
                          {"message", finding.message},
                          {"risk", finding.rule->risk},
                          {"fix", finding.fix(remedy)},
                          {"patch", remedies::json_of(remedy.patch)},
                          {"accepted", finding.accepted}});
  if (!finding.proof.empty()) {
    entry["proof"] = finding.proof;
    entry["proof_is_edited"] = finding.proof_is_edited;
  } else if (!finding.no_proof.empty()) {
    entry["proof"] = nullptr;
    entry["no_proof"] = finding.no_proof;
  }
  if (is_of_a_move) {
    append(entry, {{"blocks", finding.blocks}, {"cause", finding.cause.empty() ? Json() : Json(finding.cause)}});
  }
  return entry;
}

Json state_of(const core::Queue& queue) {
  const auto name_or_null = [](const core::Policy* policy) { return policy != nullptr ? Json(policy->name) : Json(); };
  return object_of({{"type", core::name_of(queue.type())},
                    {"policy", name_or_null(policy_of(queue, false))},
                    {"operator_policy", name_or_null(policy_of(queue, true))},
                    {"effective_policy_definition", json_of(core::Value{queue.policy()})}});
}

Json migration_of(const Move& move) {
  Json blockers = Json::array();
  Json changes = Json::array();
  for (const Finding& finding : move.findings()) {
    (finding.blocks ? blockers : changes).push_back(entry_of(finding, true));
  }
  Json queues = Json::array();
  for (const MovedQueue& queue : move.queues()) {
    queues.push_back(object_of({{"vhost", queue.survey->vhost().name()},
                                {"name", queue.after->name()},
                                {"status", name_of(queue.status)},
                                {"before", state_of(*queue.before)},
                                {"after", state_of(*queue.after)}}));
  }
  Json checklist = Json::object();
  for (const auto& [topic, sentence] : checklist_of(move)) {
    checklist[topic] = sentence;
  }
  return object_of({{"from", release_of(move.before())},
                    {"to", release_of(move.after())},
                    {"blockers", std::move(blockers)},
                    {"changes", std::move(changes)},
                    {"queues", std::move(queues)},
                    {"checklist", std::move(checklist)}});
}

}  // namespace

std::string json_text_of(const Report& report) {
  Json counts = Json::object();
  for (const auto& [name, count] : report.file.counts) {
    counts[name] = count;
  }
  Json findings = Json::array();
  for (const Finding& finding : report.findings) {
    findings.push_back(entry_of(finding, report.is_only_a_move()));
  }
  Json document = object_of({{"format_version", format_version},
                             {"version", name_of(report.file.broker.release.version())},
                             {"notes", report.file.notes},
                             {"counts", std::move(counts)},
                             {"findings", std::move(findings)},
                             {"stale_baseline", report.stale},
                             {"not_modelled", describe_unmodelled(report.file.topology)}});
  if (report.move != nullptr) {
    append(document, "migration", migration_of(*report.move));
  }
  return to_text(document);
}

}  // namespace brokersim::audit
