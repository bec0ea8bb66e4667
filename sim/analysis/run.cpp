#include "sim/analysis/run.hpp"

#include <nlohmann/json.hpp>

#include "sim/analysis/plot_data.hpp"
#include "sim/analysis/result.hpp"
#include "sim/analysis/verdict.hpp"

namespace brokersim {
namespace {

/// So that a slip in `expect` shows before a long run and not after it.
void check_paths(World& world) {
  if (world.scenario().expectations) {
    check_expectations(world.scenario(), describe_world(world));
  }
}

}  // namespace

void validate(const Source& source) {
  const Scenario scenario = read_scenario(source);
  World world(scenario);
  check_paths(world);
}

Json run(const Source& source, const RunOptions& options) {
  const Scenario scenario = read_scenario(source);
  World world(scenario, options.trace);
  check_paths(world);
  PlotData plots(world);
  world.run(options.progress);
  Json result = describe_world(world);
  result["expect"] = check_expectations(scenario, result);
  result["plots"] = plots.describe();
  return result;
}

bool breaks_expectations(const Json& result) {
  if (result.contains("cells")) {
    return result["has_expect"] == true &&
           std::any_of(result["cells"].begin(), result["cells"].end(),
                       [](const Json& cell) { return cell["passed"] != cell["finished"]; });
  }
  if (!result.contains("runs")) {
    return result["expect"]["passed"] == false;
  }
  if (result.contains("over_seeds")) {
    return breaks_expectations(result["over_seeds"]);
  }
  return std::any_of(result["runs"].begin(), result["runs"].end(),
                     [](const Json& each) { return breaks_expectations(each["result"]); });
}

}  // namespace brokersim
