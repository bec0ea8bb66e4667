#include <gtest/gtest.h>

#include <cmath>

#include "tests/support.hpp"

namespace brokersim::test {
namespace {

const std::string publisher = R"(
queues: [{name: q}]
publishers: [{name: p, routing_key: q, persistent: true, retry: {max_attempts: 10}}]
)";

TEST(Strategies, UnderResetsOnlyNoneLosesAndBatchesDuplicateMost) {
  for (const std::string seed : {"1", "2", "3"}) {
    const Report report =
        compare(publisher, {"none", "single", "async", "batch"},
                {"seed=" + seed, "network.rtt=20ms", "publishers.p.rate=1000/s", "publishers.p.count=25000",
                 "duration=1h", "faults=[{kind: connection_reset, every: {uniform: [500ms, 1500ms]}, count: 20}]"});
    const auto count = [&](int run, const std::string& what) {
      return report["runs[" + std::to_string(run) + "].result.messages." + what];
    };
    EXPECT_GE(count(0, "lost"), 5 * 20);
    EXPECT_LE(count(0, "lost"), 20 * 20);
    for (const int run : {1, 2, 3}) {
      EXPECT_EQ(count(run, "lost") + count(run, "failed"), 0);
      EXPECT_LT(count(run - 1, "duplicates"), count(run, "duplicates"));
    }
  }
}

TEST(Strategies, SingleIsSlowestAndAsyncFastest) {
  const Report report =
      compare(publisher, {"single", "batch:100", "async:100"}, {"network.rtt=5ms", "publishers.p.count=5000"});
  EXPECT_LT(report["runs[0].throughput"], report["runs[1].throughput"]);
  EXPECT_LT(report["runs[1].throughput"], report["runs[2].throughput"]);
}

TEST(Strategies, AFailedBatchIsSentAgainWhole) {
  const Changes one_nack{"queues.q.arguments={x-max-length: 9, x-overflow: reject-publish}", "publishers.p.count=10",
                         "publishers.p.retry.max_attempts=2"};
  const Report report = compare(publisher, {"async", "batch", "transaction"}, one_nack);
  EXPECT_EQ(report["runs[0].result.publishers.p.attempts"], 11);
  EXPECT_EQ(report["runs[1].result.publishers.p.attempts"], 20);
  EXPECT_EQ(report["runs[2].result.publishers.p.attempts"], 20);
}

TEST(Strategies, RetriesBackOffExponentially) {
  Changes refused{"queues.q.arguments={x-max-length: 0, x-overflow: reject-publish}", "publishers.p.count=1",
                  "publishers.p.confirm.strategy=single",
                  "publishers.p.retry={max_attempts: 4, initial_interval: 1s, multiplier: 3}"};
  EXPECT_NEAR(simulate(publisher, refused)["virtual_seconds"], 1 + 3 + 9, 0.1);
  refused.emplace_back("publishers.p.retry.max_interval=2s");
  EXPECT_NEAR(simulate(publisher, refused)["virtual_seconds"], 1 + 2 + 2, 0.1);
}

TEST(Strategies, WaitingToReconnectUsesNoAttempt) {
  const Report report =
      simulate(publisher, {"publishers.p.count=1000", "publishers.p.rate=1000/s", "publishers.p.confirm.strategy=async",
                           "publishers.p.retry.max_attempts=2", "faults=[{kind: broker_kill, at: 500ms, for: 10min}]"});
  EXPECT_EQ(report["pending"], 1000);
}

TEST(Network, BandwidthLimitsThroughput) {
  const Report report =
      simulate(publisher, {"network.bandwidth=1MB/s", "publishers.p.size=10kB", "publishers.p.count=500"});
  EXPECT_NEAR(report["publishers.p.throughput"], 99.4, 0.5);
}

// The figures in these three are those that RabbitMQ 4.2.5 gave.
TEST(Faults, AKillTakesUnconfirmedMessagesBackToTheLastFullBuffer) {
  const Report report = simulate(publisher, {"publishers.p.until=700ms", "faults=[{kind: broker_kill, at: 700ms}]"});
  EXPECT_EQ(std::fmod(report["queues.q.ready"], 4096), 0);
  EXPECT_GT(report["queues.q.ready"], 0);
}

TEST(Faults, AKillBringsBackAcknowledgementsUnlessTheQueueWasIdle) {
  const Changes working{"publishers.p.count=6000", "publishers.p.confirm.strategy=async",
                        "consumers=[{name: c, queue: q, start: 1s, prefetch: 100, handler: {time: 1ms}}]",
                        "faults=[{kind: broker_kill, at: 3.87s}]"};
  EXPECT_NEAR(simulate(publisher, working)["duplicates"], 830, 30);
}

TEST(Faults, AutoAckLosesTheSocketBufferOrTheWholeBacklog) {
  Changes crash{"publishers.p.count=20000",
                "consumers=[{name: c, queue: q, start: 2s, ack: no_ack, prefetch: 10, handler: {time: 1ms}}]",
                "faults=[{kind: consumer_crash, at: 2.5s}]"};
  EXPECT_NEAR(simulate(publisher, crash)["lost"], 3430, 150);
  crash.emplace_back("queues.q.arguments={x-queue-type: quorum}");
  EXPECT_GT(simulate(publisher, crash)["lost"], 10000);
}

TEST(Examples, EachMeetsItsExpectations) {
  int examples = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(project_path("scenarios"))) {
    if (file.path().extension() == ".yaml") {
      const Report report = simulate_file(file.path());
      EXPECT_TRUE(report.passed()) << report.summary();
      ++examples;
    }
  }
  EXPECT_GE(examples, 3);
}

TEST(Examples, OrdersLosesDeadLettersThatAreSentAtMostOnceToAClassicQueue) {
  const Report report =
      simulate_file(project_path("scenarios/orders.yaml"),
                    {"queues.parked.arguments={}", "queues.billing.arguments.x-dead-letter-strategy=null"});
  EXPECT_GT(report["lost_by_cause.dead_letter_not_written"], 100);
  EXPECT_FALSE(report.passed());
}

}  // namespace
}  // namespace brokersim::test
