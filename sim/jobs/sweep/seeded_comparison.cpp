#include "sim/jobs/sweep/seeded_comparison.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <set>

#include "sim/formats/output/json_object.hpp"
#include "sim/jobs/parallel/parallel.hpp"
#include "sim/jobs/sweep/compare.hpp"
#include "sim/jobs/sweep/study.hpp"
#include "sim/results/rests_on.hpp"
#include "sim/scenario/document.hpp"

namespace brokersim {
namespace {

/// One seed's comparison, and what a study keeps of each of its runs.
struct Round {  // NOLINT(bugprone-exception-escape): the JSON library allocates while it destroys.
  Json comparison;
  std::vector<Sample> samples;
};

Round compare_once(const std::vector<Source>& sources, const CompareOptions& options, const Progress& progress) {
  Round round;
  const Metrics metrics;
  const auto observe = [&](World& world, const Json& result) {
    round.samples.push_back(metrics.sample(world, result));
  };
  round.comparison = options.as_written ? compare_scenarios(sources, progress, observe)
                                        : compare_strategies(sources.front(), options.strategies, progress, observe);
  return round;
}

/// Scenarios are compared as they are written, so one may win by an easier test.
std::vector<std::string> differences_in_test(const std::vector<Source>& sources) {
  std::vector<std::string> keys;
  for (const std::string key : {"faults", "expect"}) {
    std::set<std::string> forms;
    for (const Source& source : sources) {
      const DocumentNode* node = source.document().find(key);
      forms.insert(node != nullptr ? one_line(*node) : "");
    }
    if (forms.size() > 1) {
      keys.push_back("`" + key + "`");
    }
  }
  if (keys.empty()) {
    return {};
  }
  return {
      fmt::format("The scenarios differ in their {}, so they did not face the same test.", fmt::join(keys, " and "))};
}

/// Describes the study of these rounds, with a cell for each run of the comparison.
Json describe_rounds(Study study, const Json& comparison, std::span<const Round> rounds) {
  Axis axis{.name = study.subject == Study::Subject::scenarios ? "scenario" : "strategy",
            .where = {std::make_shared<const std::string>("compare")}};
  for (const Json& run : comparison["runs"]) {
    axis.values.push_back({.kind = DocumentNode::Kind::scalar, .quoted = true, .text = run["label"]});
  }
  study.name = comparison["name"];
  study.grid = Grid({std::move(axis)});
  study.seeds = rounds.size();
  study.result_of = [&](std::size_t cell) { return comparison["runs"][cell]["result"]; };
  study.reserve();
  for (std::size_t run = 0; run < study.samples.size(); ++run) {
    study.samples[run] = rounds[run % study.seeds].samples[run / study.seeds];
  }
  return describe(study);
}

}  // namespace

Json compare_over_seeds(const std::vector<Source>& sources, const CompareOptions& options, const Progress& progress) {
  Study study{.subject = options.as_written ? Study::Subject::scenarios : Study::Subject::strategies,
              .grid = Grid({}),
              .first_seed = read_scenario(sources.front()).seed,
              .seeds = options.seeds,
              .caveats = differences_in_test(sources)};
  study.reserve();
  std::size_t threads = most_jobs;
  for (const Source& source : sources) {
    threads = std::min(threads, threads_for(source, options.jobs));
  }
  Json comparison;
  std::vector<Round> rounds(options.seeds);
  // Faults may strike at other times for each seed, so the loads are fitted to the faults again for each.
  const auto task = [&](std::size_t index, std::size_t /*worker*/, const Progress& beat) {
    std::vector<Source> seeded = sources;
    for (Source& source : seeded) {
      if (options.seeds > 1) {
        source.set({"seed"}, plain_scalar(std::to_string(study.first_seed + index), "seeds"));
      }
    }
    Round round = compare_once(seeded, options, beat);
    rounds[index].samples = std::move(round.samples);
    if (index == 0) {
      comparison = std::move(round.comparison);
    }
  };
  in_parallel(options.seeds, threads, task, progress);

  Json judged = describe_rounds(study, comparison, std::span(rounds).first(1));
  for (std::size_t run = 0; run < comparison["runs"].size(); ++run) {
    const Json& cell = judged["cells"][run];
    append(comparison["runs"][run], {{"status", cell["status"]}, {"problems", cell["problems"]}});
  }
  if (options.seeds > 1) {
    judged = describe_rounds(study, comparison, rounds);
    append(comparison, "over_seeds", judged);
  }
  append(comparison, "compares", options.as_written ? "scenarios" : "strategies");
  add_rests_on(comparison, rests_on_in(judged));
  for (const char* key : {"faults", "assumed", "recommendation"}) {
    append(comparison, key, std::move(judged[key]));
  }
  return comparison;
}

}  // namespace brokersim
