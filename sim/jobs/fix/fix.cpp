#include "sim/jobs/fix/fix.hpp"

#include <fmt/format.h>

#include "sim/formats/output/format_version.hpp"
#include "sim/formats/output/json_object.hpp"
#include "sim/jobs/fix/plan.hpp"
#include "sim/jobs/fix/search.hpp"
#include "sim/scenario/document.hpp"
#include "sim/scenario/other_kinds.hpp"

namespace brokersim::fix {
namespace {

audit::Severity severity_called(const std::string& name) {
  for (const audit::Severity severity : {audit::Severity::high, audit::Severity::medium, audit::Severity::low}) {
    if (name == name_of(severity)) {
      return severity;
    }
  }
  throw InputError("--fail-on: expected high, medium or low, but found '" + name + "'");
}

/// Gives nothing for a scenario.
std::optional<audit::AuditedFile> export_in(const Subject& subject, const Options& options) {
  const auto* given = std::get_if<audit::GivenFile>(&subject);
  if (given != nullptr && (options.hunt || options.seeds > 0)) {
    throw InputError("an export has no load to run or to hunt in. `brokersim init FILE` writes a scenario for it");
  }
  if (given == nullptr && !(options.fail_on.empty() && options.baseline.empty() && options.release.empty())) {
    throw InputError("--fail-on, --baseline and --broker-version are for an export. A scenario is judged by its runs");
  }
  if (given == nullptr) {
    return std::nullopt;
  }
  audit::AuditedFile file = given->read(options.release);
  if (std::ranges::all_of(file.counts, [](const auto& count) { return count.second == 0; })) {
    throw InputError(file.inputs.front().string() + " has no queues, exchanges, bindings or policies. " +
                     how_to_export);
  }
  return file;
}

Json describe_problems(const std::vector<Problem>& list) {
  Json problems = Json::array();
  for (const Problem& problem : list) {
    problems.push_back(object_of({{"id", problem.id}, {"text", problem.text}, {"advice", problem.advice}}));
  }
  return problems;
}

Json describe_standing(const Standing& standing) {
  return object_of({{"passed", standing.passes()},
                    {"problems", describe_problems(standing.problems)},
                    {"hopeless", describe_problems(standing.hopeless)},
                    {"figures", standing.figures}});
}

/// The queues that hold more parked messages than before.
Json newly_parked(const Repair& repair) {
  Json queues = Json::object();
  for (const auto& [queue, parked] : repair.after.parked) {
    const auto old = repair.before.parked.find(queue);
    if (const std::uint64_t earlier = old != repair.before.parked.end() ? old->second : 0; parked > earlier) {
      append(queues, queue, parked - earlier);
    }
  }
  return queues;
}

/// The settings that no command, migration or client stands for, such as those of rabbitmq.conf.
Json other_settings(const remedies::Patch& settings) {
  static const std::set<std::string> planned{"exchanges",  "queues",     "bindings", "policies",
                                             "parameters", "publishers", "consumers"};
  Json others = Json::array();
  for (const remedies::Setting& setting : settings) {
    for (const remedies::Assignment& assignment : setting.assignments) {
      if (!planned.contains(assignment.path.front())) {
        others.push_back(remedies::to_string(assignment));
      }
    }
  }
  return others;
}

std::vector<std::string> notes_on(const Repair& repair, bool is_export) {
  std::vector<std::string> notes = repair.refusals;
  if (!repair.is_minimal) {
    notes.emplace_back(
        "Where many queues or clients got the same setting, it was tried without them in groups, not one by one.");
  }
  if (is_export) {
    notes.emplace_back(
        "The fixed export has no users and no logins. It is for `audit` and `diff`, and not for an import.");
  }
  return notes;
}

}  // namespace

Subject read_subject(const std::filesystem::path& path) {
  audit::GivenFile file(path, true);
  return file.is_scenario() ? Subject(file.source()) : Subject(std::move(file));
}

Fix::Fix(const Subject& subject, const Options& options) : Fix(subject, options, export_in(subject, options)) {}

Fix::Fix(const Subject& subject, const Options& options, std::optional<audit::AuditedFile> file)
    : is_export_(file.has_value()),
      source_(file ? Source({.document = {.kind = DocumentNode::Kind::map}, .definitions = file->definitions})
                   : std::get<Source>(subject)),
      fixed_(source_),
      inputs_(file ? file->inputs : source_.inputs()) {
  if (!file) {
    const std::size_t seeds = options.seeds > 0 ? options.seeds : usual_seeds;
    checks_ = {{"by", options.hunt ? "hunt" : "run"}, {"seeds", seeds}};
    examiner_ = examiner_of_runs(seeds, options.hunt);
    return;
  }
  const audit::Severity least = severity_called(options.fail_on.empty() ? "high" : options.fail_on);
  name_ = inputs_.front().filename().string();
  checks_ = {{"by", "audit"}, {"fail_on", name_of(least)}};
  if (!options.baseline.empty()) {
    inputs_.push_back(options.baseline);
  }
  examiner_ = examiner_of_export(std::move(*file), least, options.baseline);
}

void Fix::run(const Progress& progress) {
  const Version before{source_, examiner_->read(source_)};
  Repair repair = search(source_, *examiner_, progress);
  // Parking can be the cure of a loss, and is no reason to pass a system that had none.
  if (repair.before.passes()) {
    repair.before.problems = std::exchange(repair.before.hopeless, {});
    repair.after = repair.before;
  }
  fixed_ = patched(source_, repair.settings);
  const Version after{fixed_, examiner_->read(fixed_)};
  const Differences differences = differences_of(before, after);
  if (is_export_) {
    fixed_export_ = export_of(before, after);
  }
  checks_["versions"] = repair.examinations;
  description_ = object_of({{"format_version", format_version},
                            {"name", is_export_ ? name_ : before.scenario.name},
                            {"status", repair.before.passes()  ? "nothing_to_fix"
                                       : repair.after.passes() ? "cured"
                                                               : "not_cured"},
                            {"checked", checks_},
                            {"before", describe_standing(repair.before)},
                            {"after", describe_standing(repair.after)},
                            {"settings", remedies::json_of(repair.settings)},
                            {"dropped", remedies::json_of(repair.dropped)},
                            {"parked", newly_parked(repair)},
                            {"commands", commands_for(differences, before, after)},
                            {"migrations", migrations_for(differences, after)},
                            {"definitions", definitions_of(differences)},
                            {"clients", client_changes_for(repair.settings, before, after)},
                            {"other_settings", other_settings(repair.settings)},
                            {"assumptions", repair.after.assumptions},
                            {"notes", notes_on(repair, is_export_)}});
}

std::string Fix::text_for(const std::filesystem::path& file) const {
  return is_export_ ? to_text(fixed_export_) : scenario_text(fixed_, file);
}

}  // namespace brokersim::fix
