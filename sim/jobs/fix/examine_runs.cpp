#include <fmt/format.h>

#include "sim/formats/output/json_object.hpp"
#include "sim/formats/output/text.hpp"
#include "sim/jobs/fix/examiner.hpp"
#include "sim/jobs/hunt/hunt.hpp"
#include "sim/results/rests_on.hpp"
#include "sim/results/summary_lines.hpp"
#include "sim/results/verdict.hpp"

namespace brokersim::fix {
namespace {

Json judged(const Scenario& scenario, const Progress& progress, Detail least = Detail::actors) {
  World world(scenario);
  return run_and_judge(world, {.detail = std::max(least, detail_for_expectations(world)), .progress = progress});
}

double sum_of(const Json& clients, const char* key) {
  double sum = 0;
  for (const Json& client : clients) {
    sum += client.at(key).is_number() ? client.at(key).get<double>() : 0;
  }
  return sum;
}

/// Null if no client has a sample.
Json worst_of(const Json& clients, const char* latency, const char* percentile) {
  Json worst;
  for (const Json& client : clients) {
    worst = std::max(worst, client.at(latency).at(percentile));
  }
  return worst;
}

Json figures_of(const Json& result) {
  Json figures = Json::object();
  for (const char* count : {"produced", "processed", "lost", "failed", "stuck", "parked", "moving", "duplicates"}) {
    append(figures, count, result.at("messages").at(count));
  }
  append(figures, {{"throughput", sum_of(result.at("publishers"), "throughput")},
                   {"consumer_throughput", sum_of(result.at("consumers"), "throughput")},
                   {"latency_p50_ms", worst_of(result.at("consumers"), "latency_ms", "p50")},
                   {"latency_p99_ms", worst_of(result.at("consumers"), "latency_ms", "p99")}});
  return figures;
}

void take_patch(const Json& holder, Standing& standing) {
  if (holder.contains("patch")) {
    remedies::merge(standing.offered, remedies::patch_from(holder.at("patch")));
  }
}

std::string advice_on(const std::string& kind, const Json& result) {
  if (kind == "livelock") {
    return result.at("looping").value("prevented_by", "");
  }
  if (kind == "overload") {
    return "more capacity, which `brokersim limit` finds";
  }
  for (const Json& cause : result.at("causes")) {
    if (cause.at("fate") == kind) {
      return cause.value("prevented_by", "");
    }
  }
  return "";
}

/// A run that the user did not write counts only for its harm, since `expect` may be about the one that they wrote.
void take_problems(const Json& result, const std::string& occasion, Standing& standing) {
  static const std::set<std::string> harms{"lost", "failed", "stuck", "livelock", "stalled", "client_gone"};
  std::set<std::string> kinds;
  for (const Json& objection : result.at("verdict").at("objections")) {
    const std::string kind = objection.at("kind");
    // With an `expect`, `run` fails on this, and so must the fix.
    if (occasion.empty() && kind == "nothing_finished" && result.at("expect").at("passed").is_null() &&
        result.at("messages").at("parked") > 0) {
      standing.hopeless.push_back({kind, objection.at("text")});
    } else if (occasion.empty() || (harms.contains(kind) && objection.at("undecided") == false)) {
      kinds.insert(kind);
      standing.problems.push_back({kind, occasion + objection.at("text").get<std::string>(), advice_on(kind, result)});
      take_patch(objection, standing);
    }
  }
  if (kinds.empty()) {
    ++standing.checks_passed;
    return;
  }
  standing.stuck = result.at("messages").at("stuck");
  for (const char* fate : {"lost", "failed"}) {
    standing.harm += result.at("messages").at(fate).get<std::uint64_t>();
  }
  for (const Json& cause : result.at("causes")) {
    take_patch(cause, standing);
  }
  take_patch(result.at("looping"), standing);
}

std::vector<std::string> assumptions_of(const Json& result) {
  std::vector<std::string> lines = rests_on_in(result);
  for (std::string& line : summary::assumed_lines(result)) {
    lines.push_back(std::move(line));
  }
  return lines;
}

class RunExaminer final : public Examiner {
 public:
  RunExaminer(std::size_t seeds, std::optional<hunt::Options> hunt) : seeds_(seeds), hunt_(std::move(hunt)) {}

  [[nodiscard]] Scenario read(const Source& source) const override { return read_scenario(source); }

  Standing examine(const Source& source, Depth depth, const Progress& progress) override {
    Standing standing = run_seeds(source, progress);
    if (!hunt_) {
      return standing;
    }
    if (standing.passes() && depth == Depth::quick) {
      replay(source, standing, progress);
    }
    if (standing.passes()) {
      search(source, *hunt_, standing, progress);
    }
    if (standing.passes() && depth == Depth::thorough) {
      replay(source, standing, progress);
    }
    return standing;
  }

 private:
  [[nodiscard]] Standing run_seeds(Source source, const Progress& progress) const {
    Scenario scenario = read_scenario(source);
    const Json result = judged(scenario, progress, Detail::all);
    Standing standing{.figures = figures_of(result), .assumptions = assumptions_of(result)};
    for (const Json& place : result.at("pending_by_place")) {
      if (const std::uint64_t parked = place.at("parked"); parked > 0) {
        standing.parked[place.at("name")] += parked;
        standing.drawbacks += parked;
      }
    }
    take_problems(result, "", standing);
    for (std::size_t done = 1; done < seeds_ && standing.passes(); ++done) {
      reseed(scenario, source, scenario.seed + 1);
      take_problems(judged(scenario, progress), fmt::format("with seed {}, ", scenario.seed), standing);
    }
    return standing;
  }

  /// A setting moves the gaps that a hunt aims at, so what one hunt found is tried on each later version too.
  void replay(const Source& source, Standing& standing, const Progress& progress) const {
    if (found_.empty()) {
      return;
    }
    const hunt::Premises premises = hunt::premises_of(source);
    const hunt::System system(premises.scenario);
    Standing replayed;
    for (auto finding = found_.rbegin(); finding != found_.rend() && replayed.passes(); ++finding) {
      take_problems(judged(read_scenario(hunt::source_of(*finding, system, premises.source)), progress),
                    "under faults that an earlier hunt found, ", replayed);
    }
    if (!replayed.passes()) {
      standing.problems = std::move(replayed.problems);
      standing.offered = std::move(replayed.offered);
      standing.harm = 1;
      standing.checks_passed = seeds_;
    }
  }

  void search(const Source& source, const hunt::Options& options, Standing& standing, const Progress& progress) {
    hunt::Hunt search(source, options);
    search.run(progress);
    const Json described = search.describe();
    for (const Json& finding : described.at("findings")) {
      const std::string cause = finding.at("cause");
      const std::size_t paths = finding.at("paths").size() + finding.at("alike_paths").size();
      standing.problems.push_back(
          {cause,
           fmt::format("the hunt finds {}{}: {}", cause, paths > 1 ? " on " + grouped(paths) + " paths" : "",
                       finding.at("meaning").get<std::string>()),
           finding.at("prevented_by")});
      standing.harm += std::max<std::size_t>(paths, 1);
      take_patch(finding, standing);
    }
    for (const Json& doubt : described.at("verdict").at("doubts")) {
      standing.problems.push_back({"undecided", "the hunt is undecided: " + doubt.get<std::string>()});
    }
    for (hunt::Finding& finding : search.findings()) {
      if (finding.breach.kind == hunt::Breach::Kind::lost || finding.breach.kind == hunt::Breach::Kind::failed) {
        found_.push_back(std::move(finding));
      }
    }
    const Json& tried = described.at("tried");
    append(standing.figures, {{"schedules", tried.at("schedules")}, {"breached", tried.at("breached")}});
    standing.assumptions.push_back(fmt::format("the hunt: up to {} faults at a time, of up to {} each",
                                               options.max_faults, hunt::time_text(options.max_downtime)));
    standing.checks_passed += standing.passes() ? 1 : 0;
  }

  std::size_t seeds_;
  std::optional<hunt::Options> hunt_;
  std::vector<hunt::Finding> found_;
};

}  // namespace

std::unique_ptr<Examiner> examiner_of_runs(std::size_t seeds, std::optional<hunt::Options> hunt) {
  return std::make_unique<RunExaminer>(seeds, std::move(hunt));
}

}  // namespace brokersim::fix
