#include <fmt/format.h>

#include "sim/jobs/audit/baseline.hpp"
#include "sim/jobs/audit/report.hpp"
#include "sim/jobs/fix/examiner.hpp"

namespace brokersim::fix {
namespace {

class ExportExaminer final : public Examiner {
 public:
  ExportExaminer(audit::AuditedFile file, audit::Severity least, std::filesystem::path baseline)
      : file_(std::move(file)), least_(least), baseline_(std::move(baseline)) {}

  [[nodiscard]] Scenario read(const Source& source) const override {
    Scenario scenario{.broker = file_.broker, .topology = read_topology(source.definitions(), &source.document())};
    scenario.topology.refusals = file_.topology.refusals;
    return scenario;
  }

  Standing examine(const Source& source, Depth /*depth*/, const Progress& progress) override {
    if (progress) {
      progress(0);
    }
    const audit::AuditedFile file{.topology = read(source).topology, .inputs = file_.inputs, .broker = file_.broker};
    const audit::IdleBroker broker(file.topology, file.broker);
    audit::Findings findings = audit::find_risks(broker);
    if (!baseline_.empty()) {
      audit::apply_baseline(baseline_, findings);
      std::erase_if(findings, std::mem_fn(&audit::Finding::accepted));
    }
    Standing standing{.figures = Json::object(), .assumptions = file_.notes};
    standing.assumptions.insert(standing.assumptions.begin(), "the rules of RabbitMQ " + audit::release_of(file_) +
                                                                  "; an export shows no clients, so nothing was run");
    for (const audit::Severity severity : {audit::Severity::high, audit::Severity::medium, audit::Severity::low}) {
      standing.figures[name_of(severity)] = std::ranges::count(findings, severity, &audit::Finding::severity);
    }
    // A patch's policy leaves a key of the hidden one out only on purpose, as when parked messages must not expire.
    std::erase_if(findings, [](const audit::Finding& finding) {
      return std::string_view(finding.rule->name) == "policy-shadowed" &&
             finding.message.starts_with("loses to 'brokersim-");
    });
    standing.drawbacks = std::ranges::count(findings, audit::Severity::medium, &audit::Finding::severity);
    std::erase_if(findings, [&](const audit::Finding& finding) { return finding.severity > least_; });
    const Json report = Json::parse(audit::json_text_of({file, findings, {}}));
    remedies::Patch offered;
    for (const Json& finding : report.at("findings")) {
      standing.problems.push_back({finding.at("id"),
                                   fmt::format("{}: '{}' {}", finding.at("rule").get<std::string>(),
                                               qualified_name(finding.at("vhost"), finding.at("object")),
                                               finding.at("message").get<std::string>()),
                                   finding.at("fix")});
      std::ranges::move(remedies::patch_from(finding.value("patch", Json::array())), std::back_inserter(offered));
    }
    remedies::merge(standing.offered, offered);
    standing.harm = standing.figures.at("high");
    return standing;
  }

 private:
  audit::AuditedFile file_;
  audit::Severity least_;
  std::filesystem::path baseline_;
};

}  // namespace

std::unique_ptr<Examiner> examiner_of_export(audit::AuditedFile file, audit::Severity least,
                                             std::filesystem::path baseline) {
  return std::make_unique<ExportExaminer>(std::move(file), least, std::move(baseline));
}

}  // namespace brokersim::fix
