#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "sim/jobs/hunt/hunt.hpp"
#include "sim/jobs/parallel/parallel.hpp"
#include "sim/jobs/sweep/sweep.hpp"
#include "tests/support.hpp"

namespace brokersim::test {
namespace {

const char* const unconfirmed_load = R"(
queues: [{name: q}]
publishers: [{name: p, routing_key: q, count: 20, rate: {poisson: 100/s}}]
consumers: [{name: c, queue: q, handler: {time: {exponential: 2ms}}}]
)";

TEST(Parallel, AnExceptionEndsTasksThatWouldNeverEnd) {
  const Task task = [](std::size_t index, std::size_t /*worker*/, const Progress& beat) {
    if (index > 0) {
      throw InputError("enough");
    }
    for (;;) {
      beat(0);
    }
  };
  EXPECT_THROW(in_parallel(2, 2, task, {}), InputError);
}

TEST(Sweeps, RunsMadeElsewhereAndOutOfOrderGiveTheSameResult) {
  const SweepOptions options{.axes = {parse_axis("publishers.p.confirm.strategy=none,async,wrong", "test")},
                             .seeds = 3};
  Sweep whole(source_of(unconfirmed_load), options);
  whole.run(0, whole.size(), 3, {});
  Sweep gathered(source_of(unconfirmed_load), options);
  for (std::size_t run = gathered.size(); run-- > 0;) {
    Sweep part(source_of(unconfirmed_load), options);
    part.run(run, run + 1, 1, {});
    gathered.take(run, Json::parse(to_text(part.give(run, run + 1))));
  }
  EXPECT_EQ(to_text(describe(gathered.study())), to_text(describe(whole.study())));
}

TEST(Hunts, EachFindingReplaysItsOwnCause) {
  hunt::Hunt search(source_of(unconfirmed_load), {.budget = 100, .jobs = 3});
  search.run({});
  EXPECT_GE(search.findings().size(), 4U);
  for (const hunt::Finding& finding : search.findings()) {
    EXPECT_GT(Report(run(search.source_of(finding)))["lost_by_cause." + finding.breach.cause], 0);
  }
}

}  // namespace
}  // namespace brokersim::test
