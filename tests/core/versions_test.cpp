#include <gtest/gtest.h>

#include <fstream>

#include "tests/support.hpp"

namespace brokersim::test {
namespace {

const std::string poisoned_queue = R"(
duration: 5s
queues: [{name: q, arguments: {x-queue-type: quorum}}]
publishers: [{name: p, routing_key: q, count: 1, persistent: true, confirm: {strategy: single}}]
consumers: [{name: c, queue: q, prefetch: 1, handler: {time: 10ms, failure_rate: 1, on_failure: nack_requeue}}]
)";

const std::string power_cut = R"(
broker: {version: "3.13"}
queues: [{name: q}]
publishers: [{name: p, routing_key: q, count: 100, size: 100, persistent: true, confirm: {strategy: single}}]
faults: [{kind: power_loss, at: 2s}]
)";

}  // namespace

TEST(Versions, DifferOnWhatEndsARequeueLoop) {
  const auto lost = [](const std::string& version, const std::string& action) {
    return simulate(poisoned_queue, {"broker.version=" + version, "consumers.c.handler.on_failure=" + action})["lost"];
  };
  EXPECT_EQ(lost("3.13", "nack_requeue"), 0);
  EXPECT_EQ(lost("3.13", "reject_requeue"), 0);
  EXPECT_EQ(lost("4.2", "nack_requeue"), 1);
  EXPECT_EQ(lost("4.2", "reject_requeue"), 1);
  EXPECT_EQ(lost("4.3", "nack_requeue"), 0);
  EXPECT_EQ(lost("4.3", "reject_requeue"), 1);
}

TEST(Versions, In43NacksAndTimeoutsLoopPastTheDeliveryLimit) {
  EXPECT_EQ(simulate(poisoned_queue, {"broker.version=4.3", "duration=3h"}).text("outcome"), "livelock");
  const Changes slow{"broker={version: 4.3, consumer_timeout: 10s}", "duration=30d",
                     "consumers.c.handler={time: 20s, failure_rate: 1}"};
  EXPECT_EQ(simulate(poisoned_queue, slow).text("outcome"), "livelock");
}

TEST(Versions, FollowTheExportUnlessTheScenarioNamesOne) {
  const std::filesystem::path path = std::filesystem::path(testing::TempDir()) / "export-of-3.12.json";
  std::ofstream(path) << R"({"rabbit_version": "3.12.4", "queues": []})";
  const std::string scenario = poisoned_queue + "definitions: " + path.string();

  const Report exported = simulate(scenario);
  EXPECT_EQ(exported["lost"], 0);
  EXPECT_TRUE(contains(exported.summary(), "3.12.4 is only approximated"));
  const Report upgraded = simulate(scenario, {"broker.version=4.2.5"});
  EXPECT_EQ(upgraded["lost"], 1);
  EXPECT_FALSE(contains(upgraded.summary(), "approximated"));
  std::filesystem::remove(path);
}

TEST(Versions, RefuseTextThatNamesNone) {
  EXPECT_TRUE(contains(mistake_in(poisoned_queue, {"broker.version=latest"}), "such as 3.13"));
}

TEST(Versions, DelayedRetrySpacesTheAttemptsOnlyIn43) {
  Changes changes{"duration=1h", "consumers.c.handler.on_failure=reject_requeue",
                  "queues.q.arguments={x-queue-type: quorum, x-delivery-limit: 4, x-delayed-retry-type: failed, "
                  "x-delayed-retry-min: 10000, x-delayed-retry-max: 25000}"};
  const Report ignored = simulate(poisoned_queue, changes);
  EXPECT_LT(ignored["virtual_seconds"], 1);
  EXPECT_TRUE(contains(ignored.text("notes"), "no delayed retry"));
  changes.emplace_back("broker.version=4.3");
  const Report delayed = simulate(poisoned_queue, changes);
  EXPECT_EQ(delayed["consumers.c.handler_calls"], 5);
  EXPECT_NEAR(delayed["virtual_seconds"], 10 + 20 + 25 + 25, 1);
}

TEST(Versions, OnlyQuorumQueuesTimeOutIn43AndAtOnce) {
  const std::string held = R"(
duration: 1h
broker: {version: "4.3", consumer_timeout: 10s}
queues: [{name: q, arguments: {x-queue-type: quorum}}]
publishers: [{name: p, routing_key: q, count: 1}]
consumers:
  - {name: stuck, queue: q, priority: 1, handler: {time: 30min}}
  - {name: spare, queue: q, start: 1s}
)";
  EXPECT_NEAR(simulate(held)["consumers.spare.latency_ms.p50"], 10'000, 500);
  EXPECT_NEAR(simulate(held, {"broker.version=4.2"})["consumers.spare.latency_ms.p50"], 60'000, 2000);
  const Report classic = simulate(held, {"queues.q.arguments={}"});
  EXPECT_EQ(classic["consumers.spare.handler_calls"], 0);
  EXPECT_TRUE(contains(classic.text("notes"), "classic queues have no consumer timeout"));
}

TEST(Versions, In43MessagesWaitAMinuteForAConsumerWhoseNodeDied) {
  const std::string cluster = R"(
duration: 10min
broker: {version: "4.3", nodes: 3}
queues: [{name: q, arguments: {x-queue-type: quorum}}]
publishers: [{name: p, routing_key: q, count: 1}]
consumers:
  - {name: far, queue: q, node: node2, reconnect: false, handler: {time: 5min}}
  - {name: spare, queue: q, start: 1s}
faults: [{name: kill, kind: broker_kill, target: node2, at: 2s, for: 5min}]
)";
  const auto taken_over_at = [&](const Changes& changes) {
    return simulate(cluster, changes)["consumers.spare.latency_ms.p50"] / 1000;
  };
  EXPECT_NEAR(taken_over_at({}), 62, 2);
  EXPECT_NEAR(taken_over_at({"faults.kill.for=20s"}), 22, 1);
  EXPECT_NEAR(taken_over_at({"broker.version=4.2"}), 2, 1);
}

TEST(Versions, In313AClassicQueueSyncsSmallMessagesBeforeItConfirms) {
  EXPECT_EQ(simulate(power_cut)["lost"], 0);
  EXPECT_EQ(simulate(power_cut, {"publishers.p.size=4KiB"})["confirmed_lost"], 100);
  EXPECT_EQ(simulate(power_cut, {"queues.q.arguments={x-queue-version: 2}"})["confirmed_lost"], 100);
  EXPECT_EQ(simulate(power_cut, {"broker.version=4.2"})["confirmed_lost"], 100);

  EXPECT_GT(simulate(power_cut, {"broker.fsync=5ms"})["publishers.p.confirm_latency_ms.p50"], 5);
  EXPECT_LT(simulate(power_cut, {"broker.fsync=5ms", "broker.version=4.2"})["publishers.p.confirm_latency_ms.p50"], 5);
}

// 3.13.7, killed with 20,074 unconfirmed messages in a busy queue, came back with 16,385.
TEST(Versions, In313AKillTakesWhatTheJournalStillBuffers) {
  const Report result = simulate(R"(
broker: {version: "3.13"}
queues: [{name: q}]
publishers: [{name: p, routing_key: q, count: 20074, rate: 20000/s, size: 100, persistent: true}]
faults: [{kind: broker_kill, at: 1100ms}]
)");
  EXPECT_EQ(result["queues.q.ready"], 16'385);
}

TEST(Versions, In313LargerMessagesAreTaken) {
  const std::string large = R"(
queues: [{name: q}]
publishers: [{name: p, routing_key: q, count: 1, size: 20MiB, confirm: {strategy: single}}]
consumers: [{name: c, queue: q}]
)";
  EXPECT_EQ(simulate(large, {"broker.version=3.13"})["processed"], 1);
  EXPECT_EQ(simulate(large)["processed"], 0);
}

TEST(Versions, In43ATransientQueueIsSimulatedWithANote) {
  const Report result = simulate(poisoned_queue, {"broker.version=4.3", "queues.q.arguments={}",
                                                  "queues.q.durable=false", "consumers.c.handler.failure_rate=0"});
  EXPECT_EQ(result["processed"], 1);
  EXPECT_TRUE(contains(result.text("notes"), "transient_nonexcl_queues"));
}

}  // namespace brokersim::test
