#include "sim/world/ledger/ledger.hpp"

#include <gtest/gtest.h>

#include "tests/support.hpp"

namespace brokersim::test {
namespace {

const std::string pipeline = R"(
queues: [{name: q}, {name: other}]
exchanges: [{name: x, type: direct}, {name: spare, type: fanout}]
bindings: [{source: x, destination: q, routing_key: q}, {source: spare, destination: other}]
publishers: [{name: p, exchange: x, routing_key: q, count: 100, rate: 100/s}]
consumers: [{name: c, queue: q}]
)";

const std::string confirming = "publishers.p.confirm.strategy=async";
const std::string persistent = "publishers.p.persistent=true";
const std::string no_consumer = "consumers=[]";
const std::string to_other = "queues.q.arguments={x-dead-letter-exchange: spare}";
const std::string rejecting = "consumers.c.handler={failure_rate: 1, on_failure: reject}";

TEST(Ledger, NamesMessagesByPublisherFromOneThroughDeadLettering) {
  const Report report = simulate(pipeline, {to_other, rejecting, "queues.other.arguments={x-message-ttl: 10}"});
  EXPECT_EQ(report.text("causes[0].example"), "p/1");
  EXPECT_EQ(report.text("causes[0].example_queue"), "other");
}

TEST(Ledger, WithARateAMessageIsProducedWhenDueAndWaits) {
  const Changes slow{"publishers.p.confirm.strategy=single", "network.rtt=100ms", "duration=1s"};
  const Report paced = simulate(pipeline, slow);
  EXPECT_EQ(paced["produced"], 100);
  EXPECT_EQ(paced.text("pending_by_place[0].place"), "publisher");
  EXPECT_GT(paced["publishers.p.wait_ms.p99"], 700);
  EXPECT_EQ(paced["not_produced"], 0);
}

TEST(Ledger, WithoutARateAMessageIsProducedAtItsFirstAttempt) {
  const Report report = simulate(
      pipeline, {"publishers.p.confirm.strategy=single", "network.rtt=100ms", "duration=1s", "publishers.p.rate=null"});
  EXPECT_EQ(report["produced"], 10);
  EXPECT_EQ(report["publishers.p.wait_ms.p99"], 0);
}

TEST(Ledger, IsOwedToEachQueueAndTakesTheWorstFate) {
  const std::string both =
      "bindings=[{source: x, destination: q, routing_key: q}, {source: x, destination: other, routing_key: q}]";
  EXPECT_EQ(simulate(pipeline, {both})["pending"], 100);

  const Report report = simulate(pipeline, {both, "queues.other.arguments={x-max-length: 30}"});
  EXPECT_EQ(report["lost_by_cause.overflow"], 70);
  EXPECT_EQ(report["pending"], 30);
  EXPECT_EQ(report["queues.q.processed"], 100);
  EXPECT_EQ(report["queues.other.lost"], 70);
}

TEST(Ledger, IsOwedToAQueueThatAFaultRemoved) {
  const Report report = simulate(
      pipeline,
      {"bindings=[{source: x, destination: q, routing_key: q}, {source: x, destination: other, routing_key: q}]",
       "queues.other.durable=false", "publishers.p.start=2s", "faults=[{kind: broker_restart, at: 0s, for: 1s}]"});
  EXPECT_EQ(report["lost_by_cause.route_removed"], 100);
  EXPECT_EQ(report["queues.q.processed"], 100);
}

TEST(Ledger, AConsumerDeclaresItsLostQueueAgain) {
  const Report report = simulate(pipeline, {"queues.q.durable=false", "publishers.p.start=2s",
                                            "faults=[{kind: broker_restart, at: 10ms, for: 1s}]"});
  EXPECT_EQ(report["processed"], 100);
}

TEST(Ledger, IsOwedToWhatMustReachNames) {
  const Report report = simulate(pipeline, {"publishers.p.must_reach=[other]"});
  EXPECT_EQ(report["lost_by_cause.never_routed"], 100);
  EXPECT_EQ(report["queues.q.processed"], 100);
}

TEST(Ledger, MustReachMayBeMetThroughADelayQueue) {
  Changes delayed{"publishers.p.must_reach=[other]",
                  "queues.q.arguments={x-dead-letter-exchange: spare, x-message-ttl: 5000}", "consumers.c.queue=other"};
  EXPECT_EQ(simulate(pipeline, delayed)["processed"], 100);
  delayed.emplace_back("duration=2s");
  EXPECT_EQ(simulate(pipeline, delayed)["pending"], 100);
}

TEST(Ledger, WithoutAQueueItIsOwedToUnroutedAndLostThoughConfirmed) {
  const Report report = simulate(pipeline, {"publishers.p.routing_key=typo", confirming});
  EXPECT_EQ(report["lost_by_cause.unroutable"], 100);
  EXPECT_EQ(report["confirmed_lost"], 100);
  EXPECT_EQ(report.text("causes[0].example_queue"), "(unrouted)");
}

TEST(Ledger, AReturnMakesItFailedNotLost) {
  for (const std::string strategy : {"none", "single", "batch", "async", "transaction"}) {
    const Report report =
        simulate(pipeline, {"publishers.p.routing_key=typo", "publishers.p.mandatory=true",
                            "publishers.p.confirm.strategy=" + strategy, "publishers.p.retry.max_attempts=2"});
    EXPECT_EQ(report["failed_by_cause.unroutable"], 100) << strategy;
    EXPECT_EQ(report["publishers.p.attempts"], 200) << strategy;
    EXPECT_EQ(report["confirmed"], 0) << strategy;
  }
}

TEST(Ledger, ARefusalIsLostUnlessThePublisherHearsOfIt) {
  const std::string full = "queues.q.arguments={x-max-length: 10, x-overflow: reject-publish}";
  EXPECT_EQ(simulate(pipeline, {full, no_consumer})["lost_by_cause.queue_full"], 90);
  EXPECT_EQ(simulate(pipeline, {full, no_consumer, confirming})["failed_by_cause.queue_full"], 90);
}

TEST(Ledger, AnAlternateExchangeTakesTheDebtOver) {
  const Report report = simulate(pipeline, {"exchanges.x.arguments={alternate-exchange: spare}",
                                            "publishers.p.routing_key=typo", "publishers.p.must_reach=[q]"});
  EXPECT_EQ(report["parked"], 100);
  EXPECT_EQ(report["queues.other.pending"], 100);
}

TEST(Ledger, AFirstHopNeverHidesALossInTheSecond) {
  const Report report = simulate(
      pipeline, {to_other, rejecting, "queues.other.arguments={x-max-length: 40, x-overflow: reject-publish}"});
  EXPECT_EQ(report["lost_by_cause.dead_letter_refused"], 60);
  EXPECT_EQ(report["dead_lettered"], 100);
  EXPECT_EQ(report["queues.q.handed_on"], 100);
}

TEST(Ledger, DebtsMergeInARetryLoop) {
  const Report report = simulate(pipeline, {to_other, "consumers.c.handler={failure_rate: 0.5, on_failure: reject}",
                                            "queues.other.arguments={x-message-ttl: 100, x-dead-letter-exchange: x}"});
  EXPECT_EQ(report["processed"], 100);
  EXPECT_EQ(report["duplicates"], 0);
  EXPECT_EQ(report["dead_lettered"], report["queues.other.handed_on"]);
  EXPECT_GT(report["queues.q.dead_lettered"], report["dead_lettered"]);
}

TEST(Ledger, SaysWhichConsumerProcessed) {
  const Report report = simulate(pipeline, {to_other,
                                            "consumers=[{name: c, queue: q, handler: {failure_rate: 1, on_failure: "
                                            "reject}}, {name: logger, queue: other}]"});
  EXPECT_EQ(report["consumers.c.processed"], 0);
  EXPECT_EQ(report["consumers.logger.processed"], 100);
}

TEST(Ledger, WhatThePublisherWillResendIsPending) {
  const Report report = simulate(pipeline, {"publishers.p.routing_key=typo", "publishers.p.mandatory=true", confirming,
                                            "publishers.p.retry.initial_interval=1h", "duration=10s"});
  EXPECT_EQ(report["moving"], 100);
}

TEST(Ledger, WhatGoesIntoAStreamIsUnmodelled) {
  EXPECT_EQ(simulate(pipeline, {"queues.q.arguments={x-queue-type: stream}"})["unmodelled"], 100);
}

TEST(Ledger, EachCauseNamesASettingThatCuresIt) {
  struct Case {
    std::string cause;
    Changes fault;
    std::string advice;
    Changes cure;
  };
  const std::string kill = "faults=[{kind: broker_kill, at: 500ms, for: 1s}]";
  const std::string restart = "faults=[{kind: broker_restart, at: 2s}]";
  const std::string crash = "faults=[{kind: consumer_crash, at: 500ms}]";
  const std::string slow = "consumers.c.handler.time=50ms";
  const std::string retry = "publishers.p.retry={}";
  const std::string quorum = "queues.q.arguments={x-queue-type: quorum}";
  const std::vector<Case> cases{
      {"connection_reset",
       {"network.rtt=100ms", "faults=[{kind: connection_reset, at: 500ms}]"},
       "confirm.strategy",
       {confirming, retry}},
      {"broker_down", {kill}, "confirm.strategy", {confirming, retry}},
      {"not_written", {kill, persistent, no_consumer}, "confirm.strategy", {confirming, retry}},
      {"not_persistent", {restart, no_consumer}, "publishers.p.persistent", {persistent}},
      {"queue_not_durable",
       {restart, no_consumer, persistent, "queues.q.durable=false"},
       "durable",
       {"queues.q.durable=true"}},
      {"not_synced", {"faults=[{kind: power_loss, at: 10s}]", no_consumer, persistent, confirming}, "quorum", {quorum}},
      {"expired", {no_consumer, "publishers.p.ttl=1s"}, "dead-letter-exchange", {to_other}},
      {"rejected", {rejecting}, "dead-letter-exchange", {to_other}},
      {"delivery_limit",
       {quorum, "consumers.c.handler.failure_rate=1"},
       "dead-letter-exchange",
       {"queues.q.arguments.x-dead-letter-exchange=spare"}},
      {"dead_letter_exchange_missing",
       {rejecting, "queues.q.arguments={x-dead-letter-exchange: gone}"},
       "exchange 'gone'",
       {to_other}},
      {"dead_letter_unroutable",
       {rejecting, "queues.q.arguments={x-dead-letter-exchange: amq.direct}"},
       "alternate-exchange",
       {to_other}},
      {"dead_letter_cycle",
       {no_consumer, "queues.q.arguments={x-dead-letter-exchange: x, x-message-ttl: 10}"},
       "q.parked",
       {"queues.q.arguments.x-dead-letter-exchange=spare"}},
      {"queue_deleted", {no_consumer, "queues.q.arguments={x-expires: 5000}"}, "x-expires", {"queues.q.arguments={}"}},
      {"auto_ack", {crash, slow, "consumers.c.ack=no_ack"}, "consumers.c.ack", {"consumers.c.ack=after_handler"}},
      {"early_ack",
       {crash, slow, "consumers.c.ack=before_handler"},
       "consumers.c.ack",
       {"consumers.c.ack=after_handler"}},
      {"failure_acked",
       {"consumers.c.handler={failure_rate: 1, on_failure: ack}"},
       "on_failure",
       {rejecting, to_other}},
  };
  for (Case each : cases) {
    const Report broken = simulate(pipeline, each.fault);
    EXPECT_GT(broken["lost_by_cause." + each.cause], 0) << each.cause;
    EXPECT_EQ(broken.text("causes[0].cause"), each.cause);
    EXPECT_TRUE(contains(broken.text("causes[0].prevented_by"), each.advice)) << each.cause;
    each.fault.insert(each.fault.end(), each.cure.begin(), each.cure.end());
    const Report cured = simulate(pipeline, each.fault);
    EXPECT_EQ(cured["lost"] + cured["failed"], 0) << each.cause;
  }
}

TEST(Ledger, WhatExpiresWhileTheBrokerIsDownMissesAQuorumDeadLetterQueue) {
  const Changes outage{to_other, no_consumer, persistent, "publishers.p.ttl=5s",
                       "faults=[{kind: broker_restart, at: 2s, for: 10s}]"};
  EXPECT_EQ(simulate(pipeline, outage)["parked"], 100);
  Changes to_quorum = outage;
  to_quorum.emplace_back("queues.other.arguments={x-queue-type: quorum}");
  EXPECT_EQ(simulate(pipeline, to_quorum)["lost_by_cause.dead_letter_refused"], 100);
}

TEST(Ledger, AKillCanTakeADeadLetterBetweenTwoQuorumQueuesUnlessItIsSentAtLeastOnce) {
  Changes kills{"queues.q.arguments={x-queue-type: quorum, x-dead-letter-exchange: spare, x-delivery-limit: -1}",
                "queues.other.arguments={x-queue-type: quorum}",
                rejecting,
                confirming,
                "publishers.p.retry.max_attempts=99",
                "publishers.p.rate=2000/s",
                "publishers.p.count=10000",
                "faults=[{kind: broker_kill, every: {exponential: 300ms}, for: 0}]"};
  EXPECT_GT(simulate(pipeline, kills)["lost_by_cause.dead_letter_not_written"], 0);
  kills.insert(kills.end(), {"queues.q.arguments.x-dead-letter-strategy=at-least-once",
                             "queues.q.arguments.x-overflow=reject-publish"});
  EXPECT_EQ(simulate(pipeline, kills)["lost"], 0);
}

TEST(Ledger, ThePageCacheIsSafeOnceWrittenBack) {
  EXPECT_EQ(
      simulate(pipeline, {"faults=[{kind: power_loss, at: 40s}]", no_consumer, persistent, confirming})["pending"],
      100);
}

TEST(Ledger, TheCauseIsWhatTookTheLastCopy) {
  const Report report =
      simulate(pipeline, {"publishers.p.count=1", "consumers.c.ack=before_handler", "consumers.c.handler.time=10s",
                          "faults=[{kind: broker_kill, at: 1s, for: 1s}, {kind: consumer_crash, at: 3s}]"});
  EXPECT_EQ(report["lost_by_cause.early_ack"], 1);
}

TEST(Ledger, AnEffectCountsThoughItsAckNeverArrives) {
  const Report report = simulate(pipeline, {"publishers.p.count=1", "consumers.c.handler.time=1s",
                                            "faults=[{kind: connection_reset, target: c, at: 500ms}]"});
  EXPECT_EQ(report["processed"], 1);
  EXPECT_EQ(report["duplicates"], 1);
}

TEST(Ledger, UnprocessedCopiesLeftAreDuplicates) {
  const Report report = simulate(pipeline, {no_consumer, "publishers.p.confirm={strategy: async, timeout: 100us}",
                                            "publishers.p.retry.max_attempts=3"});
  EXPECT_EQ(report["queues.q.ready"], 300);
  EXPECT_EQ(report["pending"], 100);
  EXPECT_EQ(report["duplicates"], 200);
}

TEST(Ledger, AnAckOnItsWayAtTheEndMakesNoDuplicate) {
  const Report report = simulate(pipeline, {"network.rtt=200ms", "duration=800ms"});
  EXPECT_GT(report["queues.q.unacked"], 15);
  EXPECT_EQ(report["duplicates"], 0);
}

TEST(Ledger, OnlyFailuresAfterTheEffectAreDuplicates) {
  EXPECT_EQ(simulate(pipeline, {"consumers.c.handler.failure_rate=0.5"})["duplicates"], 0);
  const Report report = simulate(pipeline, {"consumers.c.handler={failure_rate: 0.5, fails: after_effect}"});
  EXPECT_EQ(report["duplicates"], report["consumers.c.handler_calls"] - 100);
  EXPECT_GT(report["duplicates"], 0);
}

TEST(Ledger, CountsFirstSuccessesAfterALaterMessageOfTheSamePublisher) {
  const std::string two_workers =
      "consumers=[{name: slow, queue: q, prefetch: 1, handler: {time: 10s}}, {name: fast, queue: q}]";
  EXPECT_EQ(simulate(pipeline, {two_workers})["reordered"], 1);
  EXPECT_EQ(
      simulate(pipeline,
               {"publishers=[{name: a, routing_key: q, count: 50}, {name: b, routing_key: q, count: 50, start: 1s}]"})
          ["reordered"],
      0);
}

TEST(Ledger, RetiresMessagesAsTheyFinish) {
  Engine engine;
  Ledger ledger(engine, {.publishers = {"p"}});
  ledger.open_account("q");
  const MessageClass message{.name = "default"};
  const std::uint32_t kind = ledger.add_kind(0, message);
  for (std::uint64_t number = 1; number <= 1000; ++number) {
    const Ticket ticket = ledger.produce(kind, number);
    ASSERT_EQ(ticket, 0U);
    ledger.route(ticket, {1});
    ledger.succeed(ticket, {1}, 0, false);
    ledger.leave(ticket);
    ASSERT_EQ(ledger.totals().fates[Fate::processed], number - 1);
    ledger.release(ticket);
  }
}

TEST(Ledger, ADelayedExchangeHoldsMessagesAndThenHandsThemOn) {
  Changes delayed{"exchanges.x={name: x, type: x-delayed-message, arguments: {x-delayed-type: direct}}",
                  "publishers.p.headers={x-delay: 3000}"};
  const Report report = simulate(pipeline, delayed);
  EXPECT_EQ(report["processed"], 100);
  EXPECT_NEAR(report["consumers.c.latency_ms.p50"], 3001, 1);
  delayed.emplace_back("duration=2s");
  EXPECT_EQ(simulate(pipeline, delayed)["moving"], 100);
}

}  // namespace
}  // namespace brokersim::test
