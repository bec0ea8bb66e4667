#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "sim/jobs/calibration/calibrate.hpp"
#include "tests/support.hpp"

namespace brokersim::test {
namespace {

const std::string saturating = R"(
duration: 200ms
network: {rtt: 100us}
exchanges: [{name: all, type: fanout}]
queues: [{name: a}, {name: b}, {name: c}, {name: d}]
bindings: [{source: all, destination: a}, {source: all, destination: b}, {source: all, destination: c},
           {source: all, destination: d}]
publishers: [{name: p, routing_key: a, persistent: true, confirm: {strategy: async, window: 200}}]
)";

double saturated_rate(const Changes& changes = {}) { return simulate(saturating, changes)["publishers.p.throughput"]; }

TEST(Timing, MatchesTheMeasuredThroughputAndLatency) {
  const Report report(
      calibration::calibrate({.measurements = project_path("tests/measurements/throughput.csv"), .check_only = true}));
  EXPECT_EQ(report["rows[64].line"], 66);
  EXPECT_LT(report["error.throughput.median"], 0.07);
  EXPECT_LT(report["error.throughput.p90"], 0.20);
  EXPECT_LT(report["error.p50_ms.median"], 0.10);
  EXPECT_LT(report["error.p50_ms.p90"], 0.25);
  EXPECT_LT(report["error.p99_ms.median"], 0.25);
}

TEST(Timing, AConsumerTakesItsShareOfTheQueue) {
  EXPECT_NEAR(saturated_rate({"consumers=[{name: c, queue: a, prefetch: 200}]"}) / saturated_rate(), 0.65, 0.15);
}

TEST(Timing, AConsumerWithABacklogDoesNotStarveThePublisher) {
  const Report report = simulate(saturating, {"duration=400ms", "consumers=[{name: c, queue: a, start: 200ms}]"});
  EXPECT_LT(report["publishers.p.confirm_latency_ms.max"], 30);
}

TEST(Timing, QueuesShareTheirNodeAndOnlyThat) {
  const double alone = saturated_rate();
  EXPECT_NEAR(saturated_rate({"publishers.p.exchange=all"}) / alone, 0.35, 0.1);
  Changes two{
      "publishers=[{name: p, routing_key: a, persistent: true, confirm: {strategy: async, window: 200}},"
      " {name: other, routing_key: b, persistent: true}]"};
  EXPECT_LT(saturated_rate(two), 0.85 * alone);
  two.emplace_back("broker={nodes: 2, leaders: {b: node2}}");
  EXPECT_NEAR(saturated_rate(two) / alone, 1, 0.01);
}

TEST(Timing, OneQueuesFlushDoesNotHoldUpMessagesForAnother) {
  const std::string spread = "publishers.p.classes=[{name: x, share: 0.5}, {name: y, share: 0.5, routing_key: b}]";
  EXPECT_GT(saturated_rate({spread}), 0.9 * saturated_rate());
}

TEST(Timing, PausesMakeATail) {
  const Report report = simulate(saturating, {"publishers.p.persistent=false", "publishers.p.confirm.window=10"});
  EXPECT_GT(report["publishers.p.confirm_latency_ms.p99"], 5 * report["publishers.p.confirm_latency_ms.p50"]);
}

// RabbitMQ gave 8,019/s, and 2,704/s, which is three fsyncs for each commit.
TEST(Timing, ASlowDiskLimitsAQuorumQueueByCreditAndBatchSize) {
  Changes slow{"duration=2s", "queues.a.arguments={x-queue-type: quorum}", "broker.fsync=11ms", "publishers.p.size=100",
               "publishers.p.confirm={strategy: none}"};
  EXPECT_NEAR(saturated_rate(slow), 8019, 1200);
  slow.emplace_back("publishers.p.confirm={strategy: transaction, window: 100}");
  EXPECT_NEAR(saturated_rate(slow), 2704, 300);
}

TEST(Timing, AWindowLargerThanTheSocketBufferIsStillAllInFlight) {
  const Report report =
      simulate(saturating, {"duration=1s", "publishers.p.size=16KiB", "publishers.p.confirm.window=1000"});
  EXPECT_NEAR(report["publishers.p.throughput"] * report["publishers.p.confirm_latency_ms.p50"] / 1000, 1000, 50);
}

}  // namespace
}  // namespace brokersim::test
