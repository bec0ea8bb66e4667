#include <gtest/gtest.h>

#include "tests/support.hpp"

namespace brokersim::test {
namespace {

const std::string three_nodes = R"(
duration: 20min
broker: {nodes: 3}
exchanges: [{name: x, type: direct}]
queues: [{name: q}]
bindings: [{source: x, destination: q, routing_key: k}]
publishers: [{name: p, node: node2, exchange: x, routing_key: k, persistent: true, rate: 1/s, count: 200}]
consumers: [{name: c, node: node2, queue: q, prefetch: 10}]
)";
const std::string replicated = "queues.q.arguments.x-queue-type=quorum";
const std::string awaiting_confirms = "publishers.p.confirm.strategy=async";

Report cluster_under(const std::string& faults, Changes changes = {}) {
  changes.push_back("faults=[" + faults + "]");
  return simulate(three_nodes, changes);
}

TEST(Cluster, ACutStallsUntilTcpTriesAgain) {
  const Report report = cluster_under("{kind: partition, target: node1, at: 10s, for: 30s}");
  EXPECT_EQ(report["processed"], 200);
  EXPECT_NEAR(report["consumers.c.latency_ms.max"], 52224, 300);
}

TEST(Cluster, ACutShorterThanNetTicktimeCanLoseMessages) {
  const Report report = cluster_under("{kind: partition, target: node1, at: 10s, for: 55s}");
  EXPECT_GE(report["lost_by_cause.queue_down"], 60);
  EXPECT_LE(report["lost_by_cause.queue_down"], 76);
  EXPECT_EQ(cluster_under("{kind: broker_pause, target: node1, at: 10s, for: 55s}")["lost"], 0);
}

TEST(Cluster, AQuorumQueuesConsumerResumesWithoutACancel) {
  for (const char* version : {"3.13", "4.2", "4.3"}) {
    const Report report = cluster_under("{kind: partition, target: node2, at: 10s, for: 150s}",
                                        {replicated, "publishers.p.node=node1", "consumers.c.on_cancel=ignore",
                                         std::string("broker.version=") + version});
    EXPECT_EQ(report["processed"], 200) << version;
  }
}

TEST(Cluster, PublishesToAQuorumQueueDieWithTheirChannel) {
  const std::string reset = ", {kind: connection_reset, target: p, at: 12.5s, for: 0s}";
  EXPECT_EQ(cluster_under("{kind: partition, target: node2, at: 9.5s, for: 100s}" + reset,
                          {replicated})["lost_by_cause.died_with_channel"],
            3);
  // A connection between nodes that only stalls still delivers them.
  EXPECT_EQ(cluster_under("{kind: partition, target: node2, at: 9.5s, for: 10s}" + reset, {replicated})["lost"], 0);
}

TEST(Cluster, OnlyKhepriNeedsAMajorityToBind) {
  const std::string faults =
      "{kind: partition, target: node1, at: 10s, for: 180s}, {kind: consumer_crash, at: 100s, for: 1s}";
  Changes local{"publishers.p.node=node1", "consumers.c.node=node1", "consumers.c.failover=false"};
  const Report khepri = cluster_under(faults, local);
  EXPECT_GT(khepri["consumers.c.latency_ms.max"], 89000);
  EXPECT_EQ(khepri["consumers.c.connections_lost"], 2);
  for (const char* change : {"broker.metadata_store=mnesia", "broker.version=3.13", "consumers.c.redeclare=false"}) {
    Changes changes = local;
    changes.emplace_back(change);
    EXPECT_LT(cluster_under(faults, changes)["consumers.c.latency_ms.max"], 1100) << change;
  }
}

TEST(Cluster, OnlyMnesiaLetsATransientQueueMove) {
  const std::string kill = "{kind: broker_kill, target: node1, at: 10.5s, for: 20s}";
  // The queue is deleted when its node rejoins, and is not refused from then on.
  EXPECT_EQ(cluster_under(kill, {awaiting_confirms, "queues.q.durable=false"})["publishers.p.nacked"], 17);
  EXPECT_EQ(
      cluster_under(kill, {awaiting_confirms, "queues.q.durable=false", "broker.boot_time=0"})["publishers.p.nacked"],
      20);
  EXPECT_EQ(
      cluster_under(kill, {awaiting_confirms, "queues.q.durable=false", "broker.metadata_store=mnesia"})["processed"],
      200);
}

TEST(Cluster, ATransientQueueUnderMnesiaIsUnmodelledInALongPartition) {
  const Changes changes{"queues.q.durable=false", "broker.metadata_store=mnesia"};
  EXPECT_GT(cluster_under("{kind: partition, target: node1, at: 10s, for: 100s}", changes)["unmodelled"], 0);
  EXPECT_EQ(cluster_under("{kind: partition, target: node1, at: 10s, for: 10s}", changes)["processed"], 200);
}

TEST(Cluster, ANodeWaitsForOthersBeforeItStarts) {
  const std::string faults =
      "{kind: broker_restart, target: [node2, node3], at: 10s, for: 60s},"
      "{kind: broker_restart, target: node1, at: 20s, for: 5s}";
  Changes changes{awaiting_confirms, "publishers.p.node=node1", "consumers.c.node=node1"};
  EXPECT_GT(cluster_under(faults, changes)["publishers.p.longest_confirm_gap_ms"], 50000);
  changes.emplace_back("broker.metadata_store=mnesia");
  EXPECT_LT(cluster_under(faults, changes)["publishers.p.longest_confirm_gap_ms"], 7000);
}

const std::string two_far_apart = R"(
duration: 2h
queues: [{name: q}]
publishers: [{name: p, routing_key: q, rate: {at: [0s, 10min, 11min, 30min]}}]
consumers: [{name: c, queue: q}]
)";

TEST(Timeouts, AnIdlePathLosesWhatItIsNotToldAbout) {
  const auto lost_with = [](const std::string& manner) {
    return simulate(two_far_apart, {"network.idle_timeout=9min", "publishers.p.heartbeat=0",
                                    "network.after_idle_timeout=" + manner})["lost"];
  };
  EXPECT_EQ(lost_with("close"), 0);
  EXPECT_EQ(lost_with("reset"), 2);
  // TCP gives up 925 s after the first write, and the last message finds a new connection.
  EXPECT_EQ(lost_with("silence"), 2);
  EXPECT_EQ(simulate(two_far_apart, {"network.idle_timeout=9min"})["publishers.p.connections_lost"], 0);
}

TEST(Timeouts, AConsumerWithoutHeartbeatsNeverLearnsOfAnIdleTimeout) {
  const Report report = simulate(two_far_apart, {"network.idle_timeout=9min", "consumers.c.heartbeat=0"});
  EXPECT_EQ(report["processed"], 1);
  EXPECT_EQ(report["queues.q.ready"], 3);
  EXPECT_EQ(report["stuck"], 3);
}

TEST(Timeouts, PikaSendsNoHeartbeatsBetweenPublishes) {
  const Report report = simulate(two_far_apart, {"publishers.p.client=pika", "publishers.p.reconnect=true"});
  EXPECT_EQ(report["failed"], 2);
  EXPECT_EQ(report["processed"], 2);
  EXPECT_EQ(simulate(two_far_apart, {"publishers.p.client=pika", "publishers.p.heartbeat=0"})["processed"], 4);
}

TEST(Timeouts, TheSendTimeoutSparesAConsumerThatKeepsReading) {
  const std::string backlog = R"(
duration: 3min
queues: [{name: q}]
publishers: [{name: p, routing_key: q, count: 1000, size: 10KiB}]
consumers: [{name: c, queue: q, handler: {time: 1s}}]
)";
  EXPECT_EQ(simulate(backlog)["consumers.c.connections_lost"], 0);
  EXPECT_EQ(simulate(backlog, {replicated})["consumers.c.connections_lost"], 0);
  EXPECT_GT(simulate(backlog, {"consumers.c.handler.time=10s"})["consumers.c.connections_lost"], 0);
  EXPECT_EQ(simulate(backlog,
                     {"consumers.c.handler.time=10s", "consumers.c.buffer=unbounded"})["consumers.c.connections_lost"],
            0);
}

}  // namespace
}  // namespace brokersim::test
