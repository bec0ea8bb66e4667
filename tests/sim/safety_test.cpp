#include <gtest/gtest.h>

#include <cstdlib>

#include "core/support/hash.hpp"
#include "tests/support.hpp"

namespace brokersim::test {
namespace {

const std::string careful = R"(
duration: 1h
network: {rtt: 5ms}
broker: {fsync: 2ms, heartbeat: 1s, net_ticktime: 2s}
exchanges: [{name: x, type: fanout}]
queues: [{name: q, arguments: {x-queue-type: quorum, x-delivery-limit: -1}}]
bindings: [{source: x, destination: q}]
downstreams: [{name: db, time: 1ms}]
publishers:
  - name: p
    exchange: x
    instances: 2
    rate: 100/s
    count: 100
    persistent: true
    mandatory: true
    confirm: {strategy: async, window: 10}
    outbox: {store: durable, resend_every: 1s}
consumers:
  - {name: c, queue: q, instances: 2, prefetch: 5, handler: {time: 15ms, downstream: db, failure_rate: 0.05}}
)";

/// Up to five faults of any kind that leaves the topology alone, on one, three or five nodes.
Changes random_schedule(std::uint64_t seed) {
  std::uint64_t draws = 0;
  const auto pick = [&](const std::vector<std::string>& choices) {
    return choices[mix(seed, draws++) % choices.size()];
  };
  const std::string nodes = pick({"1", "3", "3", "5"});
  std::string faults;
  for (std::uint64_t left = 1 + seed % 5; left > 0; --left) {
    const std::string some =
        ", target: " +
        (nodes == "1" ? "node1" : pick({"leader", "random", "[follower, follower]", "[leader, follower]"}));
    const std::string node = pick({"", some, some});
    faults +=
        "{kind: " +
        pick({"broker_restart" + node, "broker_kill" + node, "power_loss" + node, "broker_pause" + node,
              nodes == "1" ? "disk_alarm" : "partition" + some, "slow_disk, delay: 300ms" + node, "disk_stall" + node,
              "memory_alarm", "connection_reset", "black_hole, direction: " + pick({"both", "to_broker", "to_client"}),
              "latency_spike, delay: 2s", "publisher_crash", "publisher_pause", "consumer_crash", "consumer_pause",
              "consumer_stop", "downstream_outage"}) +
        ", at: {uniform: [0, 1200ms]}, for: " + pick({"0", "100ms", "1s", "10s"}) + "},";
  }
  return {"seed=" + std::to_string(seed), "broker.nodes=" + nodes,
          "publishers.p.confirm.strategy=" + pick({"single", "batch", "async", "async", "transaction"}),
          "faults=[" + faults + "]"};
}

TEST(Safety, NoScheduleOfFaultsLosesAMessageOfACarefulSystem) {
  const char* wanted = std::getenv("BROKERSIM_TEST_SCENARIOS");
  const std::uint64_t schedules = wanted != nullptr ? std::stoull(wanted) : 200;
  for (std::uint64_t seed = 1; seed <= schedules && !HasFailure(); ++seed) {
    const Changes schedule = random_schedule(seed);
    const Report report = simulate(careful, schedule);
    SCOPED_TRACE(testing::PrintToString(schedule));
    EXPECT_EQ(report.text("outcome"), "drained") << report.summary();
    // RabbitMQ commits a transaction even if no member of the quorum queue answered the channel's first publish.
    const bool commits = schedule[2].ends_with("transaction");
    EXPECT_EQ(report["processed"] + (commits ? report["lost_by_cause.queue_down"] : 0), report["produced"])
        << report.summary();
    EXPECT_EQ(report["produced"] + report["not_produced"], 100);
  }
}

TEST(Safety, EachPrecautionIsNeeded) {
  for (const std::string carelessness : {"publishers.p.confirm.strategy=none", "queues.q.arguments={}",
                                         "publishers.p.outbox.store=memory", "consumers.c.ack=before_handler"}) {
    bool has_lost = false;
    for (std::uint64_t seed = 1; seed <= 300 && !has_lost; ++seed) {
      Changes schedule = random_schedule(seed);
      // So that only a fault can take a message.
      schedule.insert(schedule.end(), {carelessness, "consumers.c.handler={time: 15ms}"});
      has_lost = simulate(careful, schedule)["lost"] > 0;
    }
    EXPECT_TRUE(has_lost) << carelessness;
  }
}

}  // namespace
}  // namespace brokersim::test
