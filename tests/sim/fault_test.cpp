#include <gtest/gtest.h>

#include "tests/support.hpp"

namespace brokersim::test {
namespace {

const std::string steady_flow = R"(
exchanges: [{name: x, type: direct}]
queues: [{name: q}]
bindings: [{source: x, destination: q, routing_key: k}]
publishers: [{name: p, exchange: x, routing_key: k, persistent: true, rate: 10/s, count: 100}]
consumers: [{name: c, queue: q, prefetch: 10}]
)";
const std::string with_confirms = "publishers.p.confirm.strategy=async";
const std::string with_quorum = "queues.q.arguments.x-queue-type=quorum";

Report struck_by(const std::string& fault, Changes changes = {}) {
  changes.push_back("faults=[{" + fault + "}]");
  return simulate(steady_flow, changes);
}

TEST(Faults, AShortBlackHoleOnlyDelays) {
  const Report report = struck_by("kind: black_hole, at: 1s, for: 5s");
  EXPECT_EQ(report["processed"], 100);
  EXPECT_EQ(report["publishers.p.connections_lost"], 0);
  // TCP's fifth retransmission comes 6.5 s after the first loss.
  EXPECT_NEAR(report["consumers.c.latency_ms.max"], 6528, 10);
  EXPECT_GE(report["faults[0].caught.publishes"], 50);
}

TEST(Faults, HeartbeatsFindABlackHoleAfterTwoTimeouts) {
  const Report report = struck_by("kind: black_hole, target: p, at: 1.05s, for: 6s", {"broker.heartbeat=2s"});
  EXPECT_NEAR(report["lost_by_cause.black_hole"], 40, 1);
  EXPECT_EQ(report["publishers.p.connections_lost"], 1);
}

TEST(Faults, WithoutHeartbeatsOnlyTcpFindsIt) {
  const Changes slow{"publishers.p.heartbeat=0", "publishers.p.rate=1/min", "duration=3h"};
  EXPECT_EQ(struck_by("kind: black_hole, target: p, at: 30s, for: 10min", slow)["lost"], 0);
  EXPECT_EQ(struck_by("kind: black_hole, target: p, at: 30s, for: 30min", slow)["lost"], 15);
}

TEST(Faults, ABlackHoleTowardsThePublisherDuplicatesAndLosesNothing) {
  const Report report = struck_by("kind: black_hole, target: p, direction: to_client, at: 1.05s, for: 6s",
                                  {"broker.heartbeat=2s", with_confirms, "publishers.p.retry={}"});
  EXPECT_EQ(report["processed"], 100);
  EXPECT_NEAR(report["duplicates_by_cause.published_again"], 40, 1);
}

TEST(Faults, APausedConsumerLosesItsConnectionBetweenTwoAndThreeTimeouts) {
  const Changes quick{"broker.heartbeat=1s"};
  EXPECT_EQ(struck_by("kind: consumer_pause, at: 1.2s, for: 1.9s", quick)["consumers.c.connections_lost"], 0);
  const Report report = struck_by("kind: consumer_pause, at: 1.2s, for: 3.1s", quick);
  EXPECT_EQ(report["consumers.c.connections_lost"], 1);
  EXPECT_EQ(report["consumers.c.redelivered"], 10);
  EXPECT_EQ(report["processed"], 100);
}

TEST(Faults, MessagesWaitForAPausedPublisherAndSkipADeadOne) {
  const Report paused = struck_by("kind: publisher_pause, at: 1.05s, for: 2s");
  EXPECT_EQ(paused["processed"], 100);
  EXPECT_NEAR(paused["publishers.p.wait_ms.max"], 1950, 1);
  const Report dead = struck_by("kind: publisher_crash, at: 1.05s, for: 2s");
  EXPECT_EQ(dead["produced"], 80);
  EXPECT_EQ(dead["not_produced"], 20);
  EXPECT_EQ(
      struck_by("kind: publisher_crash, instance: 2, at: 1.05s, for: 2s", {"publishers.p.instances=2"})["not_produced"],
      10);
}

TEST(Faults, OnlyTheFirstTryToReconnectMayComeSooner) {
  const Changes eager{"consumers.c.reconnect_interval=5s", "consumers.c.first_reconnect_after=200ms"};
  EXPECT_NEAR(struck_by("kind: connection_reset, target: c, at: 1s", eager)["consumers.c.latency_ms.max"], 200, 10);
  EXPECT_NEAR(struck_by("kind: connection_reset, target: c, at: 1s, for: 1s", eager)["consumers.c.latency_ms.max"],
              5200, 10);
}

TEST(Faults, ALatencySpikeMakesConfirmsTimeOutAndDuplicate) {
  const Report report = struck_by("kind: latency_spike, delay: 800ms, at: 1s, for: 1s",
                                  {with_confirms, "publishers.p.confirm.timeout=500ms", "publishers.p.retry={}"});
  EXPECT_EQ(report["processed"], 100);
  EXPECT_GT(report["duplicates"], 0);
  EXPECT_EQ(report["duplicates"], report["publishers.p.timed_out"]);
}

TEST(Faults, ASlowDiskDelaysOnlyQueuesThatSyncAndAStalledOneAll) {
  const auto slowest = [](const std::string& fault, const Changes& changes) {
    return struck_by(fault, changes)["publishers.p.confirm_latency_ms.max"];
  };
  EXPECT_LT(slowest("kind: slow_disk, delay: 40ms, at: 1s", {with_confirms}), 2);
  EXPECT_GT(slowest("kind: slow_disk, delay: 40ms, at: 1s", {with_confirms, with_quorum}), 40);
  EXPECT_NEAR(slowest("kind: disk_stall, at: 1s, for: 3s", {with_confirms}), 3000, 5);
  const Report stalled = struck_by("kind: disk_stall, at: 1s, for: forever", {with_confirms, with_quorum});
  EXPECT_EQ(stalled.text("outcome"), "stalled");
  EXPECT_TRUE(contains(stalled.text("waiting[0].why"), "stalled disk"));
}

TEST(Faults, AnAlarmBlocksPublishersAndNotConsumers) {
  const Report report = struck_by("kind: disk_alarm, at: 2s, for: 4s", {"consumers.c.start=3s"});
  EXPECT_EQ(report["processed"], 100);
  EXPECT_EQ(report["alarms.seconds"], 4);
  EXPECT_EQ(report["queues.q.max_unacked"], 10);
  EXPECT_NEAR(report["consumers.c.latency_ms.max"], 4000, 5);
  EXPECT_GT(struck_by("kind: disk_alarm, at: 2s, for: 4s",
                      {"publishers.p.blocked_timeout=1s"})["lost_by_cause.blocked_by_alarm"],
            20);
}

TEST(Faults, ADeadlockIsAStallEvenIfMessagesKeepFallingDue) {
  const Report report = simulate(
      steady_flow, {"publishers.p.count=null", "broker.memory_alarm={messages: 20}", "publishers.p.connection=one",
                    "consumers.c.connection=one", "consumers.c.handler.time=1s"});
  EXPECT_EQ(report.text("outcome"), "stalled");
  EXPECT_TRUE(contains(report.text("waiting[0].why"), "alarm"));
}

TEST(Faults, WhatNeverHealsIsNoMereTimeLimit) {
  const Changes endless{"publishers.p.count=null", with_confirms, "broker.heartbeat=1s", "expect={lost: 0}"};
  for (const std::string kind : {"broker_kill", "memory_alarm", "disk_stall", "black_hole", "publisher_pause"}) {
    EXPECT_EQ(struck_by("kind: " + kind + ", at: 5s, for: forever", endless).text("outcome"), "stalled") << kind;
  }
  EXPECT_FALSE(struck_by("kind: black_hole, target: c, at: 5s, for: forever",
                         {"publishers.p.count=null", "broker.heartbeat=1s", "expect={lost: 0}"})
                   .passed());
  EXPECT_TRUE(contains(struck_by("kind: memory_alarm, at: 5s, for: 1h", endless).summary(), "was not over"));
}

TEST(Faults, DeliveriesOnTheirWayToAClosedChannelAreAccountedFor) {
  const Report report =
      struck_by("kind: latency_spike, target: c, delay: 2h, at: 1s, for: 1h",
                {"consumers.c.ack=no_ack", "consumers.c.handler={time: 2s, failure_rate: 1, takes_down: channel}",
                 "duration=1min"});
  EXPECT_EQ(report["lost_by_cause.auto_ack"], 100);
}

TEST(Faults, AGetWithoutAckTakesItsMessageEvenIfItsChannelHasClosed) {
  const Report report =
      simulate(steady_flow, {with_quorum, "consumers.c={name: c, queue: q, fetch: get, ack: no_ack, start: 20s}",
                             "faults=[{kind: disk_stall, at: 19s, for: 3s}, {kind: connection_reset, at: 21s}]"});
  EXPECT_EQ(report["lost_by_cause.auto_ack"], 1);
}

TEST(Faults, AnIdleClientThatIsAwayStillMeetsWhatComesMeanwhile) {
  EXPECT_EQ(struck_by("kind: consumer_crash, at: 1.05s, for: 2s")["faults[0].caught.queued"], 20);
  EXPECT_EQ(struck_by("kind: connection_reset, target: p, at: 1.05s, for: 2s")["faults[0].caught.publishes"], 20);
  EXPECT_EQ(struck_by("kind: consumer_crash, at: 20s, for: 2s").text("faults[0].met_nothing"), "true");
}

TEST(Faults, AConsumerAnswersForItsQueueAfterAnotherHasDeclaredItAgain) {
  const std::string deletion = "{kind: queue_deleted, target: q, at: 1.05s, for: 1s}";
  const Report paused =
      simulate(steady_flow, {"faults=[{kind: consumer_pause, at: 1.03s, for: forever}, " + deletion + "]"});
  EXPECT_EQ(paused.text("outcome"), "stalled");
  const Report polling =
      simulate(steady_flow, {"consumers.c.fetch=get", "consumers.c.poll_interval=1min", "faults=[" + deletion + "]"});
  EXPECT_EQ(polling["processed"], 79);
}

TEST(Faults, WhatMissesADeletedQueueOrBindingIsStillOwedToIt) {
  EXPECT_EQ(struck_by("kind: binding_removed, target: q, at: 1.05s, for: 2s")["lost_by_cause.route_removed"], 20);
  const Report report = struck_by("kind: queue_deleted, target: q, at: 1.05s, for: 2s", {"consumers.c.start=5s"});
  EXPECT_EQ(report["lost_by_cause.queue_deleted"], 11);
  EXPECT_EQ(report["lost_by_cause.route_removed"], 20);
  const Report for_good = struck_by("kind: queue_deleted, target: q, at: 1.05s", {"consumers.c.redeclare=false"});
  EXPECT_EQ(for_good["lost"], 89);
  EXPECT_EQ(for_good.text("outcome"), "drained");
}

TEST(Faults, TheTimeToDrainFollowsFromTheSpareCapacity) {
  // 40 messages pile up, and the consumer does 20 a second while 10 more come.
  const Changes busy{"consumers.c.handler.time=50ms", "publishers.p.count=200"};
  EXPECT_NEAR(struck_by("kind: consumer_crash, at: 1.07s, for: 4s", busy)["faults[0].drain_seconds"], 4, 0.3);
}

TEST(Clusters, AQuorumQueueOutlivesAMinorityAndWaitsForAMajority) {
  const Changes three{"broker.nodes=3", with_quorum, with_confirms};
  EXPECT_LT(struck_by("kind: broker_kill, target: follower, at: 1s", three)["publishers.p.longest_confirm_gap_ms"],
            110);
  const Report report = struck_by("kind: broker_kill, target: [node2, node3], at: 1s, for: forever", three);
  EXPECT_EQ(report.text("outcome"), "stalled");
  EXPECT_EQ(report["lost"] + report["failed"] + report["publishers.p.nacked"], 0);
  EXPECT_TRUE(contains(report.text("waiting[0].why"), "majority"));
}

TEST(Clusters, DeadLettersOfAQueueWithoutALeaderAreStuck) {
  const Report report =
      struck_by("kind: broker_kill, at: 20s, for: forever",
                {"broker.nodes=3", "consumers=[]",
                 "queues.q.arguments={x-queue-type: quorum, x-message-ttl: 0, x-dead-letter-exchange: missing, "
                 "x-dead-letter-strategy: at-least-once, x-overflow: reject-publish}"});
  EXPECT_EQ(report.text("outcome"), "stalled");
  EXPECT_EQ(report["stuck"], 100);
}

TEST(Clusters, FiveNodesHelpOnlyAQueueWithFiveMembers) {
  Changes five{"broker.nodes=5", with_quorum, with_confirms};
  const std::string two_down = "kind: broker_kill, target: [node2, node3], at: 1s, for: 5s";
  EXPECT_GT(struck_by(two_down, five)["publishers.p.longest_confirm_gap_ms"], 5000);
  five.emplace_back("queues.q.arguments.x-quorum-initial-group-size=5");
  EXPECT_LT(struck_by(two_down, five)["publishers.p.longest_confirm_gap_ms"], 110);
}

TEST(Clusters, OnlyTheMajoritySideOfAPartitionGoesOn) {
  const auto gap_from = [](const std::string& node) {
    const Report report = struck_by("kind: partition, target: leader, at: 1s, for: 30s",
                                    {"broker.nodes=3", with_quorum, with_confirms, "publishers.p.node=" + node});
    EXPECT_EQ(report["processed"], 100);
    EXPECT_EQ(report["duplicates"], 0);
    return report["publishers.p.longest_confirm_gap_ms"];
  };
  EXPECT_NEAR(gap_from("node2"), 8150, 3000);
  // TCP backs off between the nodes.
  EXPECT_NEAR(gap_from("node1"), 52224, 200);
}

TEST(Clusters, DeliveriesOfACutOffConsumerGoToAnotherAfterTheNetTicktime) {
  const Report report =
      struck_by("kind: partition, target: node2, at: 1s, for: 10min",
                {"broker.nodes=3", with_quorum,
                 "consumers=[{name: cut, queue: q, node: node2, handler: {time: 1h}}, {name: c, queue: q, start: 5s}]",
                 "duration=2min"});
  EXPECT_EQ(report["consumers.c.processed"], 100);
  // The node is given up 60 to 75 s after the cut.
  EXPECT_NEAR(report["consumers.c.latency_ms.max"], 68500, 7600);
}

TEST(Clusters, AClassicQueueWaitsForItsNode) {
  const Changes elsewhere{"broker.nodes=3", "broker.leaders={q: node3}", with_confirms};
  const Report report = struck_by("kind: broker_restart, target: node3, at: 1.05s, for: 2s", elsewhere);
  EXPECT_EQ(report["failed_by_cause.queue_down"], 20);
  EXPECT_EQ(report["processed"], 80);
  EXPECT_EQ(report["publishers.p.connections_lost"], 0);
}

TEST(Clusters, AClientFailsOverUnlessToldNotTo) {
  Changes three{"broker.nodes=3", with_quorum, with_confirms, "publishers.p.retry={}"};
  EXPECT_LT(struck_by("kind: broker_kill, target: node1, at: 1s", three)["publishers.p.longest_confirm_gap_ms"], 700);
  three.emplace_back("publishers.p.failover=false");
  EXPECT_GT(struck_by("kind: broker_kill, target: node1, at: 1s", three)["publishers.p.longest_confirm_gap_ms"], 5000);
}

TEST(Faults, ALoopEndsWithItsLastConsumer) {
  const Report report = struck_by("kind: consumer_crash, at: 50ms, for: forever",
                                  {"consumers.c.handler={time: 1ms, failure_rate: 1, on_failure: nack_requeue}"});
  EXPECT_EQ(report.text("outcome"), "drained");
  EXPECT_EQ(report["stuck"], 0);
  EXPECT_EQ(report["parked"], report["produced"]);
}

TEST(Faults, MistakesAreNamed) {
  const auto mistake = [](const std::string& fault) {
    return mistake_in(steady_flow, {"faults=[{at: 1s, " + fault + "}]"});
  };
  EXPECT_TRUE(contains(mistake("kind: partition, target: node1"), "broker.nodes"));
  EXPECT_TRUE(contains(mistake("kind: latency_spike"), "needs a 'delay'"));
  EXPECT_TRUE(contains(mistake("kind: broker_kill, direction: both"), "does not apply"));
  EXPECT_TRUE(contains(mistake("kind: publisher_crash, target: c"), "no publisher 'c'"));
  EXPECT_TRUE(contains(mistake("kind: binding_removed, target: q, routing_key: other"), "no binding"));
  EXPECT_TRUE(contains(mistake("kind: consumer_crash, instance: 2"), "has only 1"));
}

}  // namespace
}  // namespace brokersim::test
