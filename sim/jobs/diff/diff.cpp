#include "sim/jobs/diff/diff.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sim/formats/output/folding.hpp"
#include "sim/formats/output/format_version.hpp"
#include "sim/formats/output/json_object.hpp"
#include "sim/jobs/audit/proof.hpp"
#include "sim/jobs/diff/systems.hpp"
#include "sim/jobs/diff/topologies.hpp"

namespace brokersim::diff {
namespace {

/// An export that names no version is taken to have that of the other.
Both<audit::AuditedFile> read_both(const Both<audit::GivenFile>& given, const std::string& release) {
  Both<audit::AuditedFile> files{given.before.read(release), given.after.read(release)};
  if (!names_its_release(files.before) && names_its_release(files.after) && !given.before.is_scenario()) {
    files.before = given.before.read(release_of(files.after));
  } else if (names_its_release(files.before) && !names_its_release(files.after) && !given.after.is_scenario()) {
    files.after = given.after.read(release_of(files.before));
  }
  return files;
}

bool has_a_load(const audit::GivenFile& given) {
  return given.is_scenario() && !read_scenario(given.source()).publishers.empty();
}

Source at_release(Source source, const std::string& release) {
  if (!release.empty()) {
    source.set({"broker", "version"}, hunt::entry("", release, true));
  }
  return source;
}

std::filesystem::path file_of(const Regression& regression, const std::filesystem::path& directory, bool is_after) {
  return directory / (audit::file_stem_for(regression.rule->name, regression.object, regression.id()) +
                      (is_after ? ".after.yaml" : ".before.yaml"));
}

void state_assumptions(const Both<audit::AuditedFile>& files, bool has_clients, Changes& changes) {
  std::vector<std::string> assumed{
      fmt::format("The rules are those of RabbitMQ {}.", name_of(files.after.broker.release.version()))};
  if (!has_clients) {
    assumed.emplace_back("Any route may be in use, and a client may send to any queue by its name.");
  }
  if (!changes.regressions.empty() || !changes.differences.empty()) {
    assumed.emplace_back("What the new side lacks is taken to be deleted, although an import deletes nothing.");
  }
  std::set<std::string> unmodelled;
  for (const Topology::Unmodelled& item : files.after.topology.unmodelled) {
    unmodelled.insert(item.kind);
  }
  if (!unmodelled.empty()) {
    assumed.push_back(fmt::format("Not simulated, and compared only in part: {}.", fmt::join(unmodelled, ", ")));
  }
  changes.assumptions.insert(changes.assumptions.begin(), assumed.begin(), assumed.end());
}

}  // namespace

std::string Regression::id() const { return audit::id_of(rule->name, vhost, object, cause); }

Diff::Diff(Request request)
    : request_(std::move(request)),
      given_{audit::GivenFile(request_.paths.before, true), audit::GivenFile(request_.paths.after, true)},
      files_(read_both(given_, request_.release)) {}

std::vector<std::filesystem::path> Diff::inputs() const {
  std::vector<std::filesystem::path> all = files_.before.inputs;
  all.insert(all.end(), files_.after.inputs.begin(), files_.after.inputs.end());
  return all;
}

void Diff::run(const Progress& progress) {
  std::optional<Systems> systems;
  QueuesInUse in_use;
  const Both<bool> is_loaded{has_a_load(given_.before), has_a_load(given_.after)};
  if (is_loaded.before && is_loaded.after) {
    systems.emplace(Both<Source>{at_release(given_.before.source(), request_.release),
                                 at_release(given_.after.source(), request_.release)},
                    request_.hunt);
    // Imported definitions may serve other clients too.
    if (given_.before.source().definitions() == nullptr) {
      in_use.emplace();
      for (const auto& [name, account] : systems->sides().after.queues_in_use) {
        in_use->insert(name);
      }
    }
  } else if (is_loaded.before || is_loaded.after) {
    changes_.undecided.emplace_back("only one side has publishers, so only the topologies are compared");
  }
  Topologies topologies(files_, in_use);
  topologies.compare(changes_);
  std::optional<Topologies> reversed;
  if (std::optional<Both<audit::AuditedFile>> files = topologies.with_ties_reversed()) {
    Changes possible;
    reversed.emplace(std::move(*files), in_use).compare(possible);
    for (Regression& regression : possible.regressions) {
      regression.message += ", if the broker picks the other of two policies with the same priority";
      changes_.regressions.push_back(std::move(regression));
    }
  }
  std::set<std::string> ids;
  std::erase_if(changes_.regressions,
                [&](const Regression& regression) { return !ids.insert(regression.id()).second; });
  run_planned_proofs(changes_.regressions, request_.hunt.jobs, progress);
  if (systems) {
    systems->compare(changes_, progress);
  }
  state_assumptions(files_, in_use.has_value(), changes_);
  for (Regression& regression : changes_.regressions) {
    regression.planner = {};
    regression.accepted = request_.accepted.erase(regression.id()) > 0;
  }
  // What loses messages comes before what cannot be applied.
  const auto rank = [](const Regression& each) {
    const std::string_view rule = each.rule->name;
    return std::tuple(rule.starts_with("needs-") || rule == "lower-capacity", rule, each.vhost, each.object,
                      each.cause);
  };
  std::ranges::sort(changes_.regressions, {}, rank);
}

void Diff::write_proofs(const std::filesystem::path& directory,
                        const std::function<Destination(const std::filesystem::path&)>& claim) {
  audit::make_directory(directory);
  proof_directory_ = directory;
  for (const Regression& regression : changes_.regressions) {
    for (const bool is_after : {false, true}) {
      if (regression.proof) {
        audit::write_unless_edited(claim(file_of(regression, directory, is_after)),
                                   regression.proof->scenarios.on(is_after));
      }
    }
  }
}

Json Diff::describe(const Regression& regression) const {
  const Location& where = regression.where;
  const bool has_line = where.source && where.line > 0;
  // What is gone has no line, so it is put at the top of the file that had it.
  const bool is_imported =
      given_.after.is_scenario() && given_.after.source().definitions() != nullptr && !regression.rule->is_from_runs;
  const std::filesystem::path file = has_line      ? std::filesystem::path(*where.source)
                                     : is_imported ? given_.after.source().definitions_path()
                                                   : request_.paths.after;
  Json entry = object_of({{"id", regression.id()},
                          {"rule", regression.rule->name},
                          {"vhost", regression.vhost},
                          {"object", regression.object},
                          {"message", regression.message},
                          {"risk", regression.rule->risk},
                          {"file", file.lexically_normal().string()},
                          {"line", has_line ? where.line : 1}});
  if (!regression.proof) {
    append(entry, {{"scenario", Json()}, {"no_scenario", regression.no_proof}});
    return entry;
  }
  Json scenario = object_of({{"before", regression.proof->scenarios.before},
                             {"after", regression.proof->scenarios.after},
                             {"symptom", regression.proof->symptom}});
  if (!proof_directory_.empty()) {
    append(scenario, {{"before_file", file_of(regression, proof_directory_, false).string()},
                      {"after_file", file_of(regression, proof_directory_, true).string()}});
  }
  append(entry, "scenario", std::move(scenario));
  return entry;
}

Json Diff::describe() const {
  Json regressions = Json::array();
  Json accepted = Json::array();
  for (const Regression& regression : changes_.regressions) {
    (regression.accepted ? accepted : regressions).push_back(describe(regression));
  }
  return object_of({{"format_version", format_version},
                    {"before", request_.paths.before.string()},
                    {"after", request_.paths.after.string()},
                    {"regressions", std::move(regressions)},
                    {"accepted", std::move(accepted)},
                    {"unused_ids", request_.accepted},
                    {"differences", changes_.differences},
                    {"undecided", summary::lines_of(summary::fold(changes_.undecided))},
                    {"assumptions", changes_.assumptions}});
}

}  // namespace brokersim::diff
