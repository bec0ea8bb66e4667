#include "sim/results/remedies/remedy.hpp"

#include <gtest/gtest.h>

#include <iostream>

#include "sim/jobs/explain/explain.hpp"
#include "sim/results/result.hpp"
#include "tests/sim/scenario_inventor.hpp"
#include "tests/support.hpp"

namespace brokersim::test {
namespace {

struct TakesTooLong : std::exception {};

/// A few random scenarios loop at full speed until their time is up.
Progress impatience() {
  return [beats = 0](double /*part*/) mutable {
    if (++beats > 300) {
      throw TakesTooLong();
    }
  };
}

Json causes_in(const Source& source) {
  const Scenario scenario = read_scenario(source);
  World world(scenario);
  world.run(impatience());
  return describe_world(world, Detail::actors)["causes"];
}

/// Applies the patch as a user would, by `--set`, and tells what then becomes of the example.
std::string outcome_of_patch(Source source, const Json& cause) {
  for (const remedies::Setting& setting : remedies::patch_from(cause["patch"])) {
    for (const remedies::Assignment& assignment : setting.assignments) {
      EXPECT_NO_THROW(source.assign(remedies::to_string(assignment), "--set"));
    }
  }
  EXPECT_NO_THROW(read_scenario(source)) << cause["patch"];
  try {
    const Json story = explain(source, {cause["example"].get<std::string>()}, impatience())[0];
    if (story["cause"] == cause["cause"]) {
      return "same cause";
    }
    const std::string fate = story["fate"];
    return fate == "failed" && cause["fate"] == "lost" ? "from lost to failed, by another cause" : fate;
  } catch (const InputError&) {
    // A publisher that waits for confirms may not get as far as the example.
    return "not produced";
  } catch (const TakesTooLong&) {
    return "takes too long";
  }
}

// docs/accuracy.md has the figures for many more scenarios.
TEST(Remedies, APatchRemovesTheCauseOfItsExample) {
  const char* wanted = std::getenv("BROKERSIM_TEST_SCENARIOS");
  std::uint64_t scenarios_left = wanted != nullptr ? std::stoull(wanted) : 60;
  std::map<std::string, int> counts;
  const char* first_seed = std::getenv("BROKERSIM_TEST_SEED");
  for (std::uint64_t seed = first_seed != nullptr ? std::stoull(first_seed) : 1; scenarios_left > 0; ++seed) {
    SCOPED_TRACE(seed);
    const Source source = source_of(ScenarioInventor(seed).invent());
    Json causes;
    try {
      causes = causes_in(source);
    } catch (const TakesTooLong&) {
      ++counts["scenarios left out"];
    }
    scenarios_left -= causes.empty() ? 0 : 1;
    for (const Json& cause : causes) {
      ++counts["causes"];
      EXPECT_EQ(cause["patch"].empty(), cause["prevented_by"].get<std::string>().starts_with("no setting helps"));
      if (!cause["patch"].empty()) {
        ++counts["patches"];
        ++counts[outcome_of_patch(source, cause)];
      }
    }
  }
  std::cout << Json(counts) << "\n";
  const int decided = counts["patches"] - counts["takes too long"] - counts["not produced"];
  EXPECT_LE(counts["same cause"], decided * (wanted != nullptr ? 0.01 : 0.03));
  EXPECT_GT(decided, counts["patches"] * 0.95);
  EXPECT_GT(counts["patches"], counts["causes"] * 0.8);
}

}  // namespace
}  // namespace brokersim::test
