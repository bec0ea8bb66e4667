#include "sim/results/run.hpp"

#include "sim/formats/output/json_object.hpp"
#include "sim/results/plot_data.hpp"
#include "sim/results/result.hpp"
#include "sim/results/verdict.hpp"

namespace brokersim {

void validate(const Source& source) {
  const DocumentNode* programs = source.document().find("programs");
  const bool has_programs = programs != nullptr && !programs->items.empty();
  const Scenario scenario = read_scenario(source, has_programs ? Audience::programs : Audience::described);
  World world(scenario);
  // What the result of real programs holds is known only when they are tested.
  if (!has_programs) {
    detail_for_expectations(world);
  }
}

Json run(const Source& source, const RunOptions& options) {
  const Scenario scenario = read_scenario(source);
  World world(scenario, options.trace);
  // `expect` is checked first, so that a mistake in it shows before a long run and not after.
  detail_for_expectations(world);
  PlotData plots(world);
  Json result = run_and_judge(world, {.progress = options.progress});
  append(result, "plots", plots.describe());
  return result;
}

Json run_for_verdict(const Source& source) {
  const Scenario scenario = read_scenario(source);
  World world(scenario);
  return run_and_judge(world, {.detail = detail_for_expectations(world)}).at("expect");
}

bool breaks_expectations(const Json& result) {
  if (result.contains("over_seeds")) {
    return breaks_expectations(result["over_seeds"]);
  }
  if (result.contains("cells")) {
    return std::any_of(result["cells"].begin(), result["cells"].end(),
                       [](const Json& cell) { return cell["has_expect"] == true && cell["meets_expect"] == false; });
  }
  if (!result.contains("runs")) {
    return result["expect"]["passed"] == false;
  }
  return std::any_of(result["runs"].begin(), result["runs"].end(), [](const Json& each) {
    const Json& passed = each["result"]["expect"]["passed"];
    return passed == false || (passed == true && each.value("status", "") == "untested");
  });
}

}  // namespace brokersim
