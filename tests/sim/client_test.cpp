#include <gtest/gtest.h>

#include <fstream>

#include "tests/support.hpp"

namespace brokersim::test {
namespace {

const std::string ten_jobs = R"(
queues: [{name: q}, {name: next}]
publishers:
  - {name: p, routing_key: q, persistent: true, count: 10, classes: [{name: odd, count: 1}, {name: plain, count: 9}]}
consumers: [{name: c, queue: q, start: 1s, classes: [{name: odd}]}]
)";
const std::string odd_fails = "consumers.c.classes.odd.failure_rate=1";

Report jobs(const Changes& changes) { return simulate(ten_jobs, changes); }

TEST(Publishers, CallersWaitEachForTheirOwnConfirm) {
  Changes threads{"network.rtt=100ms", "publishers.p.count=2000", "publishers.p.confirm.strategy=single",
                  "publishers.p.callers=200"};
  EXPECT_NEAR(jobs(threads)["publishers.p.throughput"], 2000, 50);
  threads.emplace_back("publishers.p.channel_pool=25");
  EXPECT_NEAR(jobs(threads)["publishers.p.throughput"], 250, 5);
}

TEST(Publishers, ArrivalsTakeTheirShape) {
  const auto produced_by = [](const std::string& rate, const std::string& time) {
    return jobs({"publishers.p.count=null", "publishers.p.rate=" + rate, "duration=" + time})["produced"];
  };
  EXPECT_EQ(produced_by("{burst: {size: 7, every: 1s}}", "2.5s"), 21);
  EXPECT_EQ(produced_by("{ramp: {from: 0/s, to: 100/s, over: 10s}}", "5s"), 125);
  EXPECT_EQ(produced_by("{ramp: {from: 0/s, to: 100/s, over: 10s}}", "11s"), 600);
  EXPECT_EQ(produced_by("{ramp: {from: 100/s, to: 0, over: 10s}}", "1h"), 500);
  EXPECT_EQ(produced_by("{at: [3s, 0s, 1s]}", "2s"), 2);

  const std::string file = testing::TempDir() + "arrivals.csv";
  std::ofstream(file) << "\xEF\xBB\xBFtime\r\n1700000000,5\r\n\"1700000001\"\r\n\r\n1700000009\r\n";
  EXPECT_EQ(produced_by("{file: " + file + "}", "1s"), 2);
  std::ofstream(file) << "time,\r0.5,\r# a remark\r2,\r";
  EXPECT_EQ(produced_by("{file: " + file + "}", "1s"), 1);
  std::ofstream(file) << "1\n#N/A\n";
  EXPECT_TRUE(contains(mistake_in(ten_jobs, {"publishers.p.rate={file: " + file + "}"}), "arrivals.csv:2"));
}

TEST(Publishers, AnIgnoredReturnIsAConfirmedLoss) {
  Changes astray{"publishers.p.routing_key=nowhere", "publishers.p.mandatory=true",
                 "publishers.p.confirm.strategy=async"};
  EXPECT_EQ(jobs(astray)["failed"], 10);
  astray.emplace_back("publishers.p.on_return=ignore");
  EXPECT_EQ(jobs(astray)["confirmed_lost"], 10);
}

TEST(Publishers, JitterSpreadsTheBackoffAroundItsMean) {
  const Report report =
      jobs({"publishers.p.routing_key=nowhere", "publishers.p.mandatory=true", "publishers.p.count=1000",
            "publishers.p.retry={max_attempts: 3, initial_interval: 1s, jitter: 50%}"});
  EXPECT_NEAR(report["publishers.p.retry_schedule_ms[1]"], 2000, 60);
  EXPECT_GT(report["virtual_seconds"], 4);
}

TEST(Publishers, GiveUpOnWhatIsTooOldOrHasNoChannel) {
  const std::string outage = "faults=[{kind: broker_restart, at: 0.5s, for: 5s}]";
  EXPECT_EQ(jobs({outage, "publishers.p.rate=1/s", "publishers.p.give_up_after=2s"})["failed_by_cause.not_sent"], 3);
  EXPECT_EQ(
      jobs({outage, "publishers.p.rate=1/s", "publishers.p.while_disconnected=fail"})["failed_by_cause.not_connected"],
      5);
}

TEST(Publishers, AnOutboxThatResendsInVainIsALivelock) {
  Changes astray{"publishers.p.routing_key=nowhere", "publishers.p.mandatory=true",
                 "publishers.p.confirm.strategy=async", "publishers.p.outbox.store=durable"};
  EXPECT_EQ(jobs(astray).text("outcome"), "livelock");
  astray.emplace_back("publishers.p.outbox.max_resends=2");
  EXPECT_EQ(jobs(astray)["failed"], 10);
  EXPECT_EQ(jobs(astray)["publishers.p.attempts"], 30);
}

TEST(Publishers, BystandersOfAProtocolErrorNameTheTrigger) {
  const Report report = jobs({"broker.max_message_size=2KiB", "publishers.p.classes.odd.size=3KiB"});
  EXPECT_EQ(report["lost_by_cause.channel_error"], 1);
  EXPECT_EQ(report["lost_by_cause.bystander"], 9);
  EXPECT_TRUE(contains(report.text("causes[0].trigger"), "p/1: PRECONDITION_FAILED - message size 3072"));
}

TEST(Consumers, WorkersShareTheWorkWithOrWithoutChannelsOfTheirOwn) {
  const auto seconds = [](const std::string& concurrency, const std::string& channel) {
    return jobs({"consumers.c.handler.time=1s", "consumers.c.prefetch=2", "consumers.c.concurrency=" + concurrency,
                 "consumers.c.channel=" + channel})["virtual_seconds"] -
           1;
  };
  EXPECT_NEAR(seconds("5", "per_worker"), 2, 0.1);
  EXPECT_NEAR(seconds("5", "shared"), 5, 0.1);
  EXPECT_NEAR(seconds("unlimited", "shared"), 5, 0.1);
}

TEST(Consumers, AGetTakesARoundTripAndPollingKeepsNoRunAlive) {
  const Report report = jobs({"consumers.c.fetch=get", "network.rtt=100ms", "consumers.c.instances=1"});
  EXPECT_EQ(report.text("outcome"), "drained");
  EXPECT_NEAR(report["virtual_seconds"], 2.05, 0.1);
  const Report late = jobs({"consumers.c.fetch=get", "consumers.c.poll_interval=1min", "publishers.p.start=5s"});
  EXPECT_EQ(late["processed"], 10);
  EXPECT_NEAR(late["virtual_seconds"], 61, 0.1);
}

TEST(Consumers, ABatchIsFullOrOverdueAndFailsAsAWhole) {
  EXPECT_EQ(jobs({"consumers.c.batch={size: 4, timeout: 1s}"})["consumers.c.handler_calls"], 3);
  const Report unfilled = jobs({"consumers.c.batch={size: 4}", "duration=10min"});
  EXPECT_EQ(unfilled.text("outcome"), "stalled");
  EXPECT_TRUE(contains(unfilled.text("waiting[0].why"), "2 of 4"));
  const Report poisoned = jobs(
      {"consumers.c.batch={size: 5}", odd_fails, "consumers.c.handler.on_failure=nack", "consumers.c.scope=multiple"});
  EXPECT_EQ(poisoned["lost_by_cause.rejected"], 5);
  EXPECT_EQ(poisoned["consumers.c.channel_errors"], 0);
}

TEST(Consumers, AFailureTakesDownWhatItIsTold) {
  const auto after = [](const std::string& scope, const std::string& restarts = "null") {
    return jobs({"consumers.c.classes.odd={name: odd, fail_first: 1, takes_down: " + scope + "}",
                 "consumers.c.max_restarts=" + restarts, "duration=10min"});
  };
  EXPECT_EQ(after("call")["consumers.c.redelivered"], 1);
  EXPECT_EQ(after("worker")["stuck"], 1);
  for (const std::string scope : {"channel", "process"}) {
    EXPECT_EQ(after(scope)["consumers.c.redelivered"], 10);
    EXPECT_NEAR(after(scope)["consumers.c.retry_schedule_ms[0]"], 5000, 5);
  }
  EXPECT_EQ(after("channel", "0").text("outcome"), "stalled");
  EXPECT_EQ(after("process", "0")["parked"], 10);
  EXPECT_TRUE(contains(after("process", "0").summary(), "never came back"));
}

TEST(Consumers, APoisonThatCrashesItsProcessTakesThePrefetchWithIt) {
  Changes crashing{odd_fails, "consumers.c.classes.odd.takes_down=process", "consumers.c.handler.time=10ms",
                   "consumers.c.prefetch=4"};
  EXPECT_EQ(jobs(crashing).text("outcome"), "livelock");
  EXPECT_EQ(jobs(crashing).text("looping.message"), "p/1");
  crashing.emplace_back("queues.q.arguments.x-queue-type=quorum");
  EXPECT_EQ(jobs(crashing)["lost_by_cause.delivery_limit"], 4);
  EXPECT_EQ(jobs(crashing).text("causes[0].trigger"), "p/1 crashed the process");
}

TEST(Consumers, AMultipleAckCoversWhatIsStillRunning) {
  const Report report = jobs({"consumers.c.scope=multiple", "consumers.c.concurrency=2", "consumers.c.channel=shared",
                              odd_fails, "consumers.c.classes.odd.time=1s"});
  EXPECT_EQ(report["lost_by_cause.acked_by_another"], 1);
  EXPECT_TRUE(contains(report.text("causes[0].trigger"), "p/2"));
  EXPECT_TRUE(contains(report.summary(), "unknown delivery tag"));
}

TEST(Consumers, CallsOutliveTheirChannel) {
  Changes reset{"consumers.c.handler.time=1s", "faults=[{kind: connection_reset, target: c, at: 1.5s}]",
                "consumers.c.buffer=unbounded"};
  EXPECT_EQ(jobs(reset)["duplicates"], 1);
  reset.emplace_back("consumers.c.after_close=handle");
  EXPECT_EQ(jobs(reset)["duplicates"], 10);
  EXPECT_EQ(jobs(reset)["consumers.c.stale_tags"], 10);
  reset.emplace_back("consumers.c.deduplicate=memory");
  EXPECT_EQ(jobs(reset)["duplicates"], 0);
  reset.emplace_back("consumers.c.stale_tags=send");
  EXPECT_GE(jobs(reset)["consumers.c.channel_errors"], 1);
}

TEST(Consumers, OnlyDurableDeduplicationSurvivesACrash) {
  const auto duplicates = [](const std::string& store) {
    return jobs({"consumers.c.ack=never", "consumers.c.deduplicate=" + store, "faults=[{kind: consumer_crash, at: 2s}]",
                 "duration=1min"})["duplicates"];
  };
  EXPECT_EQ(duplicates("memory"), 10);
  EXPECT_EQ(duplicates("durable"), 0);
}

TEST(Consumers, SettlingTwiceClosesTheChannel) {
  const Report report = jobs({"consumers.c.classes.odd={name: odd, fail_first: 1, settles_twice: true}"});
  EXPECT_EQ(report["consumers.c.channel_errors"], 1);
  EXPECT_EQ(report["processed"], 10);
}

TEST(Consumers, EachRecovererEndsTheRetriesInItsWay) {
  const auto with = [](const std::string& recoverer, const std::string& ack = "after_handler") {
    return jobs({odd_fails,
                 "consumers.c.handler.retry={initial_interval: 30s, max_interval: 10s, recoverer: " + recoverer + "}",
                 "consumers.c.handler.republish.routing_key=next", "consumers.c.ack=" + ack, "duration=20min"});
  };
  EXPECT_EQ(with("reject")["lost_by_cause.rejected"], 1);
  EXPECT_EQ(with("reject")["consumers.c.retry_schedule_ms[0]"], 10000);
  EXPECT_EQ(with("none")["lost_by_cause.failure_acked"], 1);
  EXPECT_EQ(with("requeue").text("outcome"), "livelock");
  EXPECT_EQ(with("republish")["parked"], 1);
  EXPECT_EQ(with("republish_with_confirms")["parked"], 1);
  EXPECT_EQ(with("republish", "manual")["queues.next.ready"], 1);
  EXPECT_EQ(with("republish", "manual")["stuck"], 1);
}

TEST(Consumers, AFirstHopHidesNoLossInTheSecond) {
  EXPECT_EQ(jobs({"consumers.c.handler.publish.routing_key=next"})["parked"], 10);
  EXPECT_EQ(jobs({"consumers.c.handler.publish.routing_key=nowhere"})["lost_by_cause.republish_unroutable"], 10);
  EXPECT_EQ(jobs({"consumers.c.handler.publish={routing_key: next, persistent: false}",
                  "faults=[{kind: broker_restart, at: 5s}]"})["lost_by_cause.not_persistent"],
            10);
  Changes cut{"consumers.c.ack=no_ack", "network.rtt=1s", "consumers.c.handler.publish.routing_key=next",
              "faults=[{kind: connection_reset, at: 1.7s}]"};
  EXPECT_EQ(jobs(cut)["lost_by_cause.republish_lost"], 10);
}

TEST(Consumers, RepublishingIsALoopUnlessItGivesUp) {
  Changes again{odd_fails, "consumers.c.handler.on_failure=republish"};
  EXPECT_EQ(jobs(again).text("outcome"), "livelock");
  again.emplace_back("consumers.c.handler.give_up={after: 3}");
  EXPECT_EQ(jobs(again)["consumers.c.handler_failures"], 4);
  EXPECT_EQ(jobs(again)["lost_by_cause.failure_acked"], 1);
  EXPECT_EQ(jobs({"consumers.c.handler.publish={}", "network.rtt=0"}).text("outcome"), "livelock");
}

TEST(Consumers, ADownstreamHasCapacityTimeoutsAndOutages) {
  const auto calling = [](const std::string& downstream, Changes changes) {
    changes.insert(changes.end(), {"downstreams=[{name: db, time: 1s" + downstream + "}]",
                                   "consumers.c.handler.downstream=db", "consumers.c.concurrency=unlimited"});
    return jobs(changes);
  };
  EXPECT_NEAR(calling(", capacity: 2", {})["virtual_seconds"], 6, 0.1);
  // The four that time out are served all the same, and then once more.
  const Report overloaded =
      calling(", capacity: 2, timeout: 3.5s", {"consumers.c.handler.retry={initial_interval: 10s}"});
  EXPECT_EQ(overloaded["downstreams.db.timed_out"], 4);
  EXPECT_EQ(overloaded["duplicates_by_cause.handler_retry"], 4);
  const Report storm = calling("", {"faults=[{kind: downstream_outage, at: 0, for: 3s}]"});
  EXPECT_GT(storm["consumers.c.peak_calls_per_second"], 5000);
  EXPECT_EQ(storm["processed"], 10);
}

TEST(Consumers, ABareAutoAckIsRefusedWithBothMeanings) {
  const std::string message = mistake_in(ten_jobs, {"consumers.c.ack=auto"});
  EXPECT_TRUE(contains(message, "after_handler"));
  EXPECT_TRUE(contains(message, "no_ack"));
}

TEST(Consumers, APresetsRandomTimeIsAssumedAsAWhole) {
  const Report report = jobs({"consumers.c.client=spring-boot-3", "faults=[{kind: connection_reset, at: 2s}]"});
  EXPECT_TRUE(contains(report.summary(), "first_reconnect_after={uniform: [0, 1s]}"));
}

TEST(Consumers, TheOldestUnfinishedMessageIsNamed) {
  const Report report = jobs(
      {"consumers.c.classes.odd.time=1h", "consumers.c.concurrency=2", "consumers.c.channel=shared", "duration=1min"});
  EXPECT_EQ(report.text("oldest_unfinished.message"), "p/1");
  EXPECT_EQ(report["oldest_unfinished.age_seconds"], 60);
}

}  // namespace
}  // namespace brokersim::test
