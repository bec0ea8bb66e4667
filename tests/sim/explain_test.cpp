#include "sim/jobs/explain/explain.hpp"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "tests/sim/scenario_inventor.hpp"
#include "tests/support.hpp"

namespace brokersim::test {
namespace {

void check_stories(const std::string& scenario) {
  const Source source = source_of(scenario);
  const Json result = unjudged(source);
  std::vector<std::string> messages;
  for (const Json& cause : result["causes"]) {
    messages.push_back(cause["example"]);
  }
  const std::string unfinished = result["oldest_unfinished"]["message"];
  if (!unfinished.empty()) {
    messages.push_back(unfinished);
  }

  const Json stories = explain(source, messages);
  for (std::size_t index = 0; index < result["causes"].size(); ++index) {
    const Json& cause = result["causes"][index];
    const Json& story = stories[index];
    EXPECT_EQ(Json({story["fate"], story["cause"], story["queue"], story["trigger"], story["changed_by"]}),
              Json({cause["fate"], cause["cause"], cause["example_queue"], cause["trigger"], cause["prevented_by"]}));
    EXPECT_TRUE(contains(tell(story), cause["meaning"]));
  }
  if (!unfinished.empty()) {
    EXPECT_EQ(stories.back()["fate"], "pending");
    EXPECT_NE(stories.back()["motion"], "parked");
    EXPECT_TRUE(contains(tell(stories.back()), "the run ended at"));
  }
}

TEST(Explain, StoriesAgreeWithTheResultsOfRandomScenarios) {
  for (std::uint64_t seed = 1; seed <= 150 && !HasFailure(); ++seed) {
    const std::string scenario = ScenarioInventor(seed).invent();
    SCOPED_TRACE(scenario);
    EXPECT_NO_THROW(check_stories(scenario));
  }
}

}  // namespace
}  // namespace brokersim::test
