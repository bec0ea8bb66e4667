#include <gtest/gtest.h>

#include "tests/support.hpp"

namespace brokersim::test {
namespace {

const std::string worker = R"(
duration: 60s
queues: [{name: q}, {name: retry}]
publishers: [{name: p, routing_key: q, count: 100, rate: 100/s}]
consumers: [{name: c, queue: q, prefetch: 10}]
expect: {lost: 0}
)";

const std::string poison = "consumers.c.handler.failure_rate=1";
const std::string never_acks = "consumers.c.ack=never";

TEST(Outcome, DrainsDespiteRecurringFaultsAndParkedMessages) {
  const Report report =
      simulate(worker, {"consumers=[]", "faults=[{kind: connection_reset, every: 10s, at: 500ms, for: 0}]",
                        "publishers.p.confirm.strategy=async", "publishers.p.retry={initial_interval: 1ms}",
                        "publishers.p.reconnect_interval=1ms"});
  EXPECT_EQ(report.text("outcome"), "drained");
  EXPECT_LT(report["virtual_seconds"], 1.1);
  EXPECT_EQ(report["parked"], 100);
  EXPECT_TRUE(report.passed());
}

TEST(Outcome, WaitsForAFaultAtAGivenTime) {
  EXPECT_EQ(simulate(worker, {"consumers=[]", "faults=[{kind: broker_restart, at: 30s}]"})["lost"], 100);
}

TEST(Outcome, ATtlThatNoMessageNeedsKeepsNoRunAlive) {
  for (const std::string type : {"classic", "quorum"}) {
    const Report report = simulate(
        worker, {"queues.q.arguments={x-message-ttl: 86400000, x-queue-type: " + type + "}", "consumers.c.start=2s"});
    EXPECT_EQ(report.text("outcome"), "drained") << type;
  }
}

TEST(Outcome, EndsAtItsTimeLimit) {
  const Report report = simulate(worker, {"publishers.p.count=null", "duration=10s"});
  EXPECT_EQ(report.text("outcome"), "time_limit");
  EXPECT_EQ(report["virtual_seconds"], 10);
  EXPECT_EQ(report["produced"], 1000);
  EXPECT_TRUE(report.passed());
}

TEST(Outcome, StallsWhenAConsumerNeverSettles) {
  const Report report = simulate(worker, {never_acks});
  EXPECT_EQ(report.text("outcome"), "stalled");
  EXPECT_EQ(report["stuck"], 90);
  EXPECT_FALSE(report.passed());
  EXPECT_TRUE(simulate(worker, {never_acks, "expect.outcome=stalled"}).passed());
}

TEST(Outcome, TheConsumerTimeoutStrikesIfTheRunIsLongEnough) {
  const Report report = simulate(worker, {never_acks, "duration=40min"});
  EXPECT_EQ(report["duplicates"], 10);
  EXPECT_NEAR(report["virtual_seconds"], 31 * 60, 1);
}

TEST(Outcome, StuckMessagesFailAnExpectationAtTheTimeLimitToo) {
  Changes endless{never_acks, "publishers.p.count=null", "duration=2s"};
  const Report report = simulate(worker, endless);
  EXPECT_EQ(report.text("outcome"), "time_limit");
  EXPECT_FALSE(report.passed());
  endless.emplace_back("expect.stuck={min: 1}");
  EXPECT_TRUE(simulate(worker, endless).passed());
}

TEST(Outcome, ARequeueLoopIsALivelock) {
  const Report report = simulate(worker, {poison});
  EXPECT_EQ(report.text("outcome"), "livelock");
  EXPECT_LT(report["virtual_seconds"], 5);
  EXPECT_EQ(report["stuck"], 100);
  EXPECT_FALSE(report.passed());
}

TEST(Outcome, ALivelockLetsTheOtherMessagesFinish) {
  const Report report = simulate(
      worker, {"publishers.p.classes=[{name: good}, {name: bad, share: 0.03}]", "consumers.c.handler.time=30ms",
               "consumers.c.classes=[{name: bad, failure_rate: 1, time: 0}]"});
  EXPECT_EQ(report.text("outcome"), "livelock");
  EXPECT_GT(report["processed"], 90);
  EXPECT_EQ(report["processed"] + report["stuck"], 100);
}

TEST(Outcome, ARetryLoopWithoutALimitIsALivelock) {
  const Report report = simulate(
      worker,
      {poison, "consumers.c.handler.on_failure=reject",
       "queues.q.arguments={x-dead-letter-exchange: '', x-dead-letter-routing-key: retry}",
       "queues.retry.arguments={x-message-ttl: 5000, x-dead-letter-exchange: '', x-dead-letter-routing-key: q}"});
  EXPECT_EQ(report.text("outcome"), "livelock");
  EXPECT_EQ(report["stuck"], 100);
}

TEST(Outcome, ALoopThatSomethingWillEndIsNoLivelock) {
  for (const char* ending : {"queues.q.arguments={x-queue-type: quorum}", "publishers.p.ttl=2s",
                             "consumers.c.handler.failure_rate=0.99", "faults=[{kind: broker_kill, at: 3s}]"}) {
    EXPECT_EQ(simulate(worker, {poison, ending}).text("outcome"), "drained") << ending;
  }
}

TEST(Outcome, ATtlBeyondTheRunHidesNoLoop) {
  EXPECT_EQ(simulate(worker, {poison, "queues.q.arguments={x-message-ttl: 86400000}"}).text("outcome"), "livelock");
}

TEST(Outcome, AHandlerThatOutlastsTheConsumerTimeoutIsALivelock) {
  const Report report =
      simulate(worker, {"consumers.c.handler.time=40min", "consumers.c.prefetch=1", "duration=1000h"});
  EXPECT_EQ(report.text("outcome"), "livelock");
  EXPECT_EQ(report["stuck"], 99);
  EXPECT_TRUE(contains(report.summary(), "consumer timeout"));
}

TEST(Summary, ThroughputCountsTheTimeInWhichNothingGetsThrough) {
  const Report down = simulate(worker, {"publishers.p.confirm.strategy=async", "publishers.p.count=null",
                                        "duration=10s", "faults=[{kind: broker_kill, at: 1s, for: 1h}]"});
  EXPECT_NEAR(down["publishers.p.throughput"], 10, 0.2);
  const Report full = simulate(worker, {"publishers.p.confirm.strategy=async", "consumers=[]",
                                        "queues.q.arguments={x-max-length: 10, x-overflow: reject-publish}"});
  EXPECT_NEAR(full["publishers.p.throughput"], 10, 0.2);
}

TEST(Summary, AdvisesTheSettingThatIsReallyToBlame) {
  const std::string advice = "causes[0].prevented_by";
  EXPECT_EQ(simulate(worker, {"consumers=[]", "publishers.p.persistent=true",
                              "publishers.p.classes=[{name: a}, {name: b, persistent: false}]",
                              "faults=[{kind: broker_restart, at: 5s}]"})
                .text(advice),
            "publishers.p.classes.b.persistent: true");
  EXPECT_EQ(simulate(worker, {"publishers.p.routing_key=rety", "publishers.p.mandatory=true"}).text(advice),
            "publishers.p.routing_key: retry");
}

TEST(Summary, NotesSettingsThatHaveNoEffect) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"policies=[{name: cap, pattern: q, definition: {max-length: 5, delivery-limit: 1}}]", "skipped whole"},
      {"queues.q.arguments={x-queue-type: quorum, x-dead-letter-exchange: '', x-dead-letter-strategy: at-least-once}",
       "does not dead-letter at least once"},
      {"queues.q.arguments={x-dead-letter-exchange: gone}", "'gone' of queue 'q' does not exist"},
      {"exchanges=[{name: x, arguments: {alternate-exchange: gone}}]", "'gone' of 'x' does not exist"}};
  for (const auto& [change, note] : cases) {
    EXPECT_TRUE(contains(simulate(worker, {change}).summary(), note)) << change;
  }
}

TEST(Outcome, DeadLettersThatCannotLeaveAreStuck) {
  const Report report = simulate(worker, {poison, "consumers.c.handler.on_failure=reject",
                                          "queues.q.arguments={x-queue-type: quorum, x-dead-letter-exchange: gone, "
                                          "x-dead-letter-strategy: at-least-once, x-overflow: reject-publish}"});
  EXPECT_EQ(report["stuck"], 100);
  EXPECT_FALSE(report.passed());
}

TEST(Expect, TakesAnyPathWithAValueOrBounds) {
  EXPECT_TRUE(
      simulate(worker, {R"(expect={processed: 100, outcome: drained, 'queues["q"].ready': 0, lost_by_cause.expired: 0,
                                     publishers: {p: {throughput: {min: 90, max: 110}}}})"})
          .passed());
  for (const char* wrong : {"expect.processed=99", "expect.processed={max: 99}", "expect.processed={min: 101}",
                            "expect.outcome=stalled", "expect={publishers.p.confirm_latency_ms.p50: {max: 1000}}"}) {
    EXPECT_FALSE(simulate(worker, {wrong}).passed()) << wrong;
  }
}

TEST(Expect, FailsOnWhatItDoesNotName) {
  const std::vector<std::pair<Changes, std::string>> cases{
      {{"publishers.p.count=0"}, "expect.produced=0"},
      {{"publishers.p.routing_key=typo", "publishers.p.mandatory=true", "consumers=[]"}, "expect.failed=100"},
      {{"queues.q.arguments={x-queue-type: stream}"}, "expect.unmodelled={min: 1}"},
      {{poison}, "expect.outcome=livelock"},
  };
  for (auto [changes, naming] : cases) {
    EXPECT_FALSE(simulate(worker, changes).passed()) << naming;
    changes.push_back(naming);
    EXPECT_TRUE(simulate(worker, changes).passed()) << naming;
  }
  EXPECT_EQ(simulate(worker, {poison, "expect=null"}).text("expect.passed"), "null");
}

TEST(Summary, LeftOutSettingsTakeAmqpDefaultsAndAreListed) {
  const Report report = simulate(worker, {"consumers.c.prefetch=null", "consumers.c.handler.time=1s", "duration=2s"});
  EXPECT_EQ(report["confirmed"], 0);
  EXPECT_EQ(report["queues.q.unacked"], 99);
  for (const char* assumed :
       {"persistent=false", "mandatory=false", "confirm.strategy=none", "prefetch=0", "ack=after_handler"}) {
    EXPECT_TRUE(contains(report.summary(), assumed)) << assumed;
  }
  EXPECT_FALSE(contains(simulate(worker).summary(), "prefetch="));
}

TEST(Summary, SaysWhatFaultsCaughtAndFlagsIdleOnes) {
  const std::string summary = simulate(worker, {"network.rtt=100ms",
                                                "faults=[{kind: connection_reset, target: p, at: 505ms}, {kind: "
                                                "consumer_crash, at: 10s}, {kind: broker_kill, at: 2h}]"})
                                  .summary();
  EXPECT_TRUE(contains(summary, "connection_reset of p at 0.505 s: 5 publishes")) << summary;
  EXPECT_TRUE(contains(summary, "consumer_crash at 10 s: it hit no message"));
  EXPECT_TRUE(contains(summary, "broker_kill: never fired"));
  EXPECT_FALSE(contains(summary, "not tested"));
  EXPECT_TRUE(contains(simulate(worker).summary(), "safety under faults was not tested"));
}

TEST(Summary, AKillAlsoCatchesWhatIsSentBeforeClientsNotice) {
  const Report report = simulate(worker, {"faults=[{kind: broker_kill, at: 505ms}]"});
  EXPECT_EQ(report["lost"], 2);
  EXPECT_EQ(report["faults[0].caught.publishes"], 2);
}

TEST(Compare, NoStrategyEscapesAFaultByFinishingFirst) {
  const Report report =
      compare(worker, {"none", "single"},
              {"publishers.p.rate=null", "network.rtt=20ms", "faults=[{kind: connection_reset, at: 1s}]"});
  EXPECT_GT(report["runs[0].result.messages.lost"], 0);
  EXPECT_GT(report["runs[1].result.faults[0].caught.publishes"], 0);
}

TEST(Compare, OneLateFaultCatchesEveryStrategyWithTheSameMessages) {
  for (const char* rate : {"publishers.p.rate=null", "publishers.p.rate=1000/s"}) {
    const Report report =
        compare(worker, {}, {rate, "duration=1h", "network.rtt=5ms", "faults=[{kind: broker_kill, at: 10min}]"});
    for (const std::string run : {"0", "1", "2", "3", "4"}) {
      EXPECT_EQ(report["runs[" + run + "].result.messages.produced"], 100) << rate << run;
      EXPECT_GT(report["runs[" + run + "].result.faults[0].caught.publishes"], 0) << rate << run;
    }
  }
}

TEST(Compare, PublishersGoOnUntilTheLastOfSeveralFaults) {
  const Report report = compare(
      worker, {"none"},
      {"publishers.p.rate=null", "faults=[{kind: connection_reset, at: 1s}, {kind: connection_reset, at: 1500ms}]"});
  EXPECT_GT(report["runs[0].result.faults[0].caught.publishes"], 0);
  EXPECT_GT(report["runs[0].result.faults[1].caught.publishes"], 0);
}

TEST(Compare, NoStrategyMeetsMoreStrikesByBeingSlow) {
  const Report report =
      compare(worker, {"none", "single"}, {"network.rtt=100ms", "faults=[{kind: connection_reset, every: 300ms}]"});
  EXPECT_EQ(report["runs[0].result.faults[0].fired"], 3);
  EXPECT_EQ(report.text("runs[0].result.faults[0].strikes"), report.text("runs[1].result.faults[0].strikes"));
}

}  // namespace
}  // namespace brokersim::test
