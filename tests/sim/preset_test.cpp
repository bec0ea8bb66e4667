#include <gtest/gtest.h>

#include "tests/support.hpp"

namespace brokersim::test {
namespace {

const char* const one_poison_message = R"(
queues:
  - {name: work, arguments: {x-dead-letter-exchange: "", x-dead-letter-routing-key: parked}}
  - {name: parked}
  - {name: error.work}
publishers: [{name: p, routing_key: work, count: 1}]
consumers: [{name: c, queue: work, client: spring-boot-3, handler: {failure_rate: 1, retry: {}}}]
)";

const char* const five_messages = R"(
queues: [{name: work}]
publishers: [{name: p, routing_key: work, count: 5}]
consumers: [{name: c, queue: work, start: 100ms, handler: {time: 400ms}}]
)";

TEST(Presets, SpringBoot3CallsThreeTimesAndBoot4FourTimesASecondApart) {
  for (const int boot : {3, 4}) {
    const Report result = simulate(one_poison_message, {"consumers.c.client=spring-boot-" + std::to_string(boot)});
    EXPECT_EQ(result["consumers.c.handler_calls"], boot);
    EXPECT_NEAR(result["virtual_seconds"], boot - 1, 0.3);
    EXPECT_EQ(result["queues.parked.ready"], 1);
  }
}

TEST(Presets, SpringRetriesOnlyWhenAskedTo) {
  const Report result = simulate(one_poison_message, {"consumers.c.handler={fail_first: 5}"});
  EXPECT_EQ(result["consumers.c.handler_calls"], 6);
  EXPECT_EQ(result["processed"], 1);
  EXPECT_LT(result["virtual_seconds"], 0.5);
}

TEST(Presets, SpringCapsTheFirstWaitAndTheResultSaysSo) {
  const Report result = simulate(one_poison_message, {"consumers.c.handler.retry.initial_interval=30s"});
  EXPECT_NEAR(result["virtual_seconds"], 20, 0.3);
  EXPECT_TRUE(contains(result.text("notes"), "waits 10s between attempts, not 30s"));
}

TEST(Presets, SpringsDefaultRecovererLeavesTheMessageUnacknowledgedInManualMode) {
  const Report result = simulate(one_poison_message, {"consumers.c.ack=manual", "duration=20s"});
  EXPECT_EQ(result["consumers.c.handler_calls"], 3);
  EXPECT_EQ(result["queues.work.unacked"], 1);
}

TEST(Presets, SpringsRequeueRecovererBringsTheMessageBackEvenInManualMode) {
  for (const std::string ack : {"after_handler", "manual"}) {
    const Report result =
        simulate(one_poison_message,
                 {"consumers.c.ack=" + ack, "consumers.c.handler={fail_first: 3, retry: {recoverer: requeue}}"});
    EXPECT_EQ(result["consumers.c.handler_calls"], 4) << ack;
    EXPECT_EQ(result["processed"], 1) << ack;
    EXPECT_LT(result["virtual_seconds"], 3) << ack;
  }
}

TEST(Presets, TheScenariosOnFailureWinsOverTheDefaultRecoverer) {
  EXPECT_EQ(simulate(one_poison_message, {"consumers.c.handler.on_failure=ack"})["lost"], 1);
  const Changes two_classes{"publishers.p.count=2", "publishers.p.classes=[{name: a, count: 1}, {name: b, count: 1}]",
                            "consumers.c.classes=[{name: a, on_failure: ack}]"};
  const Report result = simulate(one_poison_message, two_classes);
  EXPECT_EQ(result["lost"], 1);
  EXPECT_EQ(result["queues.parked.ready"], 1);
}

TEST(Presets, ARetryInAClassGetsSpringsDefaults) {
  const Report result = simulate(one_poison_message, {"publishers.p.classes=[{name: bad}]", "consumers.c.handler=null",
                                                      "consumers.c.classes=[{name: bad, failure_rate: 1, retry: {}}]"});
  EXPECT_EQ(result["consumers.c.handler_calls"], 3);
  EXPECT_NEAR(result["virtual_seconds"], 2, 0.3);
  EXPECT_EQ(result["queues.parked.ready"], 1);
}

TEST(Presets, AClassThatKillsItsProcessSettlesNothing) {
  for (const std::string client : {"spring-boot-3", "celery"}) {
    const Report result =
        simulate(one_poison_message, {"publishers.p.classes=[{name: bad}]", "consumers.c.client=" + client,
                                      "consumers.c.ack=after_handler", "consumers.c.handler={retry: {max_attempts: 1}}",
                                      "consumers.c.classes=[{name: bad, fail_first: 1, takes_down: process}]"});
    EXPECT_EQ(result["processed"], 1) << client;
  }
}

TEST(Presets, AfterAResetSpringDropsItsBufferAndJavaWorksThroughIt) {
  const auto calls = [](const std::string& client) {
    return simulate(five_messages,
                    {"consumers.c.client=" + client,
                     "faults=[{kind: connection_reset, target: c, at: 700ms}]"})["consumers.c.handler_calls"];
  };
  EXPECT_EQ(calls("spring-boot-3"), 6);
  EXPECT_EQ(calls("java"), 9);
}

TEST(Presets, AJavaConsumerThatThrowsNeverComesBack) {
  const Report result = simulate(five_messages, {"consumers.c.client=java", "consumers.c.handler={fail_first: 1}"});
  EXPECT_EQ(result["processed"], 0);
  EXPECT_EQ(result["queues.work.ready"], 5);
}

TEST(Presets, PikaLosesItsConnectionOnlyToAHandlerThatOutlastsTheHeartbeats) {
  const auto left = [](const std::string& time) {
    return simulate(five_messages, {"consumers.c.client=pika", "consumers.c.heartbeat=2s",
                                    "consumers.c.handler.time=" + time})["queues.work.ready"];
  };
  EXPECT_EQ(left("1s"), 0);
  EXPECT_EQ(left("8s"), 5);
}

TEST(Presets, PikasConfirmsAreOffUntilAskedForAndThenBlock) {
  EXPECT_EQ(simulate(five_messages, {"publishers.p.client=pika"})["confirmed"], 0);
  const Report result = simulate(five_messages, {"publishers.p.client=pika", "publishers.p.confirm={timeout: 5s}"});
  EXPECT_EQ(result["confirmed"], 5);
  EXPECT_EQ(result.text(R"(assumed["publishers.p.confirm.strategy"])"), "single");
}

TEST(Presets, AmqplibRunsEveryDeliveryAtOnce) {
  EXPECT_LT(simulate(five_messages, {"consumers.c.client=amqplib"})["virtual_seconds"], 0.8);
}

TEST(Presets, CeleryAcknowledgesATaskThatFailsEarlyOrLate) {
  for (const Changes& ack : {Changes{}, Changes{"consumers.c.ack=after_handler"}}) {
    Changes changes{"consumers.c.client=celery", "consumers.c.concurrency=2", "consumers.c.handler.fail_first=1"};
    changes.insert(changes.end(), ack.begin(), ack.end());
    const Report result = simulate(five_messages, changes);
    EXPECT_EQ(result["lost"], 5);
    EXPECT_EQ(result.text(R"(assumed["consumers.c.prefetch"])"), "8");
  }
}

TEST(Presets, SpringsTemplateFailsWhileTheBrokerIsDownUnlessItRetries) {
  Changes changes{"publishers.p.client=spring-boot-3", "publishers.p.rate=1/s", "consumers=[]",
                  "faults=[{kind: broker_restart, at: 1500ms, for: 1s}]"};
  EXPECT_EQ(simulate(five_messages, changes)["failed"], 1);
  changes.emplace_back("publishers.p.retry={}");
  EXPECT_EQ(simulate(five_messages, changes)["queues.work.ready"], 5);
}

TEST(Presets, AssumedListsThePresetsValuesAndNotTheScenarios) {
  const Report result = simulate(one_poison_message, {"consumers.c.handler.retry.multiplier=2"});
  EXPECT_EQ(result.text(R"(assumed["consumers.c.prefetch"])"), "250");
  EXPECT_EQ(result.text(R"(assumed["consumers.c.handler.retry.recoverer"])"), "reject");
  EXPECT_FALSE(contains(result.text("assumed"), "multiplier"));
}

TEST(Presets, ClientsOfOneConnectionTakeTheFirstOnesHeartbeat) {
  EXPECT_EQ(mistake_in(five_messages,
                       {"publishers.p.client=spring-boot-4", "consumers.c.client=spring-boot-4",
                        "publishers.p.connection=app", "consumers.c.connection=app", "publishers.p.heartbeat=10s"}),
            "");
}

TEST(Presets, EachWorksInBothRolesAndAMisspeltOneIsRefused) {
  for (const std::string client : {"spring-boot-3", "spring-boot-4", "java", "pika", "amqplib", "celery"}) {
    const Changes changes{"publishers.p.client=" + client, "consumers.c.client=" + client, "publishers.p.callers=3",
                          "publishers.p.confirm={strategy: async}"};
    EXPECT_EQ(simulate(five_messages, changes)["processed"], 5) << client;
  }
  EXPECT_TRUE(contains(mistake_in(five_messages, {"consumers.c.client=pica"}), "Did you mean 'pika'?"));
}

}  // namespace
}  // namespace brokersim::test
