#include <gtest/gtest.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "sim/jobs/estimate/estimate.hpp"
#include "tests/support.hpp"

namespace brokersim::test {
namespace {

const std::string retry_loop = R"(
queues:
  - {name: work, arguments: {x-dead-letter-exchange: "", x-dead-letter-routing-key: wait}}
  - {name: wait, arguments: {x-message-ttl: 100, x-dead-letter-exchange: "", x-dead-letter-routing-key: work}}
  - {name: parked}
publishers: [{name: p, routing_key: work, count: 400}]
consumers: [{name: c, queue: work, handler: {failure_rate: 0.7, on_failure: reject}}]
)";
const std::string giving_up = "consumers.c.handler.give_up={after: 2, publish: {routing_key: parked}}";

const std::string short_queue = R"(
queues: [{name: q, arguments: {x-max-length: 3}}]
publishers: [{name: p, routing_key: q, count: 2000, rate: {poisson: 2/s}}]
consumers: [{name: c, queue: q, prefetch: 1, handler: {time: {exponential: 1s}}}]
network: {rtt: 0}
)";

Report estimated(const std::string& yaml, const Changes& changes = {}) {
  return Report(theory::estimate(source_of(yaml, changes)));
}

/// Within the 99.9% interval of the mean over ten seeds, for each message.
void expect_agreement(const std::string& yaml, Changes changes, const std::map<std::string, std::string>& figures) {
  constexpr int seeds = 10;
  constexpr double student_t = 4.78;
  const Report theory = estimated(yaml, changes);
  std::vector<Report> runs;
  for (int seed = 1; seed <= seeds; ++seed) {
    changes.push_back("seed=" + std::to_string(seed));
    runs.push_back(simulate(yaml, changes));
  }
  for (const auto& [in_theory, in_run] : figures) {
    double sum = 0;
    double squares = 0;
    for (const Report& run : runs) {
      sum += run[in_run] / run["produced"];
      squares += std::pow(run[in_run] / run["produced"], 2);
    }
    const double error = std::sqrt(std::max(0.0, squares - sum * sum / seeds) / (seeds - 1) / seeds);
    EXPECT_NEAR(sum / seeds, theory[in_theory], student_t * error + 1e-9) << in_theory << " with " << changes.front();
  }
}

TEST(Theory, GivesTheClosedForms) {
  EXPECT_NEAR(estimated(retry_loop)["paths[0].calls"], 1 / 0.3, 1e-9);
  EXPECT_NEAR(estimated(retry_loop, {giving_up})["paths[0].parked"], 0.7 * 0.7 * 0.7, 1e-9);
  EXPECT_EQ(estimated(retry_loop, {"consumers.c.handler.failure_rate=1"})["paths[0].looping"], 1);
  // M/M/1 with room for four, at twice its capacity.
  EXPECT_NEAR(estimated(short_queue)["queues[0].overflow"], 16.0 / 31, 1e-9);
  EXPECT_NEAR(estimated(short_queue, {"queues.q.arguments.x-max-length=5000"})["queues[0].overflow"], 0.5, 1e-9);
}

TEST(Theory, AgreesWithSimulatedRetryPaths) {
  const std::string limited = "queues.work.arguments={x-queue-type: quorum, x-delivery-limit: 2}";
  for (const Changes& changes :
       std::vector<Changes>{{"name=loop"},
                            {giving_up, "consumers.c.handler.retry={max_attempts: 2}"},
                            {limited, "consumers.c.handler.on_failure=nack_requeue"},
                            {"consumers.c.handler.on_failure=republish", "consumers.c.handler.give_up={after: 3}"}}) {
    expect_agreement(
        retry_loop, changes,
        {{"paths[0].calls", "consumers.c.handler_calls"}, {"paths[0].parked", "parked"}, {"paths[0].lost", "lost"}});
  }
}

TEST(Theory, AgreesWithASimulatedBoundedQueue) {
  for (const Changes& changes : std::vector<Changes>{
           {"name=one"}, {"consumers.c.concurrency=3", "queues.q.arguments.x-overflow=reject-publish"}}) {
    expect_agreement(short_queue, changes, {{"queues[0].overflow", "lost"}});
  }
}

TEST(Theory, SaysWhereItDoesNotApply) {
  const Report report = estimated(short_queue, {"consumers.c.prefetch=10"});
  EXPECT_EQ(report.text("queues"), "[]");
  EXPECT_TRUE(contains(report.text("not_estimated"), "prefetch 1"));
  EXPECT_TRUE(
      contains(estimated(retry_loop, {"consumers.c.handler.fail_first=1"}).text("not_estimated"), "not independent"));
}

}  // namespace
}  // namespace brokersim::test
