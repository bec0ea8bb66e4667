#include "sim/jobs/diff/proof.hpp"

#include <mutex>

#include "sim/jobs/audit/proof.hpp"
#include "sim/jobs/hunt/trial.hpp"
#include "sim/jobs/parallel/parallel.hpp"
#include "sim/results/harm.hpp"
#include "sim/results/verdict.hpp"
#include "sim/scenario/document.hpp"

namespace brokersim::diff {
namespace {

std::string symptom_in(const Json& result) { return result["verdict"]["objections"][0]["text"]; }

/// Makes the source expect what a check that failed has found.
void allow(const Json& check, Source& source) {
  const std::string path = check["path"];
  const Json& actual = check["actual"];
  Source::Parts parts = source.parts();
  DocumentNode& expect = *parts.document.find("expect");
  std::erase_if(expect.items,
                [&](const DocumentNode& item) { return item.key == path || "messages." + item.key == path; });
  DocumentNode bound = hunt::entry(path, actual.is_string() ? actual.get<std::string>() : "");
  if (!actual.is_string()) {
    hunt::put(bound, counts_harm(parse_path(path, {})) ? hunt::entry("max", actual.dump()) : hunt::entry("min", "0"));
  }
  hunt::put(expect, std::move(bound));
  source = Source(std::move(parts));
}

std::optional<Proof> tried(Both<std::string> texts, const Progress& beat) {
  const auto result_of = [&](const std::string& text) {
    return judged(read_scenario(Source(parse_yaml(text, "the scenario", false), {}, "proof")), beat);
  };
  const Json after = result_of(texts.after);
  if (!has_status(after, "fail") || !has_status(result_of(texts.before), "pass")) {
    return std::nullopt;
  }
  return Proof{std::move(texts), symptom_in(after)};
}

/// The mutex guards the brokers, whose caches fill as they are asked.
void run_plans(Regression& regression, std::mutex& mutex, const Progress& beat) {
  std::unique_lock lock(mutex);
  const Both<std::vector<audit::Experiment>> plans{regression.planner(false), regression.planner(true)};
  std::vector<Both<std::string>> drafts;
  const auto draft = [&](const audit::Experiment& plan, const char* side) {
    return audit::scenario_for(regression.id() + side, "After the change, " + regression.message, *plan.survey, plan);
  };
  for (std::size_t index = 0; index < plans.before.size(); ++index) {
    drafts.push_back({draft(plans.before[index], " before"), draft(plans.after[index], " after")});
  }
  lock.unlock();
  regression.no_proof = "no trial run showed it; another setting may hide it";
  for (std::size_t index = 0; index < drafts.size() && !regression.proof; ++index) {
    try {
      regression.proof = tried(std::move(drafts[index]), beat);
    } catch (const InputError& error) {
      regression.no_proof = std::string("a scenario cannot express it (") + error.what() + ")";
    }
  }
}

}  // namespace

Json judged(const Scenario& scenario, const Progress& beat) {
  World world(scenario);
  return run_and_judge(world, {.detail = detail_for_expectations(world), .progress = beat});
}

std::optional<Proof> prove(Both<Source> sources, const Progress& beat,
                           const std::function<bool(const Both<Json>&)>& confirms) {
  Both<Json> results{Json(), judged(read_scenario(sources.after), beat)};
  if (!has_status(results.after, "fail")) {
    return std::nullopt;
  }
  results.before = judged(read_scenario(sources.before), beat);
  if (confirms && !confirms(results)) {
    return std::nullopt;
  }
  if (!has_status(results.before, "pass")) {
    for (const Json& check : results.before["expect"]["checks"]) {
      if (check["passed"] == false && !check["actual"].is_null()) {
        allow(check, sources.before);
        allow(check, sources.after);
      }
    }
    results = {judged(read_scenario(sources.before), beat), judged(read_scenario(sources.after), beat)};
  }
  if (!has_status(results.before, "pass") || !has_status(results.after, "fail")) {
    return std::nullopt;
  }
  return Proof{{scenario_text(sources.before), scenario_text(sources.after)}, symptom_in(results.after)};
}

void run_planned_proofs(std::vector<Regression>& regressions, std::size_t jobs, const Progress& progress) {
  std::mutex mutex;
  const auto task = [&](std::size_t index, std::size_t /*worker*/, const Progress& beat) {
    if (regressions[index].planner) {
      run_plans(regressions[index], mutex, beat);
    }
  };
  in_parallel(regressions.size(), threads_for(jobs), task, progress);
}

}  // namespace brokersim::diff
