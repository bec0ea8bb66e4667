#include "sim/sweep/seeded_comparison.hpp"

#include <nlohmann/json.hpp>

#include "sim/analysis/compare.hpp"
#include "sim/sweep/parallel.hpp"
#include "sim/sweep/study.hpp"

namespace brokersim {
namespace {

Json compare_once(const std::vector<Source>& sources, const CompareOptions& options, const Progress& progress) {
  return options.as_written ? compare_scenarios(sources, progress)
                            : compare_strategies(sources.front(), options.strategies, progress);
}

Axis axis_of(const Json& comparison, const char* name) {
  Axis axis{.name = name, .where = {std::make_shared<const std::string>("compare")}};
  for (const Json& run : comparison["runs"]) {
    axis.values.push_back({.kind = Node::Kind::scalar, .quoted = true, .text = run["label"]});
  }
  return axis;
}

}  // namespace

Json compare_over_seeds(const std::vector<Source>& sources, const CompareOptions& options, const Progress& progress) {
  if (options.seeds == 1) {
    return compare_once(sources, options, progress);
  }
  Study study{.grid = Grid({}), .first_seed = read_scenario(sources.front()).seed, .seeds = options.seeds};
  study.reserve();
  std::size_t threads = most_jobs;
  for (const Source& source : sources) {
    threads = std::min(threads, threads_for(source, options.jobs));
  }
  Json first;
  std::vector<std::vector<Sample>> by_seed(options.seeds);
  // Faults may fall differently for each seed, so each is levelled anew.
  const auto task = [&](std::size_t index, std::size_t /*worker*/, const Progress& beat) {
    std::vector<Source> seeded = sources;
    for (Source& source : seeded) {
      source.set({"seed"}, plain_scalar(std::to_string(study.first_seed + index), "seeds"));
    }
    Json comparison = compare_once(seeded, options, beat);
    for (const Json& run : comparison["runs"]) {
      by_seed[index].push_back(study.metrics.sample(run["result"]));
    }
    if (index == 0) {
      first = std::move(comparison);
    }
  };
  in_parallel(options.seeds, threads, task, progress);

  study.name = first["name"];
  study.grid = Grid({axis_of(first, options.as_written ? "scenario" : "strategy")});
  study.reserve();
  for (std::size_t run = 0; run < study.samples.size(); ++run) {
    study.samples[run] = std::move(by_seed[run % options.seeds][run / options.seeds]);
  }
  first["over_seeds"] = describe(study);
  return first;
}

}  // namespace brokersim
