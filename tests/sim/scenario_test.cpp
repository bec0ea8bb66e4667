#include <gtest/gtest.h>

#include "tests/support.hpp"

namespace brokersim::test {
namespace {

const std::string clean = R"(exchanges: [{name: orders, type: topic}]
queues: [{name: billing}]
bindings: [{source: orders, destination: billing, routing_key: "#"}]
publishers:
  - name: shop
    exchange: orders
    count: 1000
    rate: 500/s
    persistent: true
consumers:
  - name: biller
    queue: billing
    handler: {time: 2ms}
faults: [{kind: connection_reset, target: shop, at: 1s}]
expect: {duplicates: 0}
)";

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

TEST(Mistakes, NameTheFileTheLineTheFaultAndTheNearestFix) {
  struct Case {
    std::string from, to, line, fault, fix;
  };
  const std::vector<Case> cases{
      {"persistent", "persistant", "9", "unknown key 'persistant'", "'persistent'"},
      {"consumers", "consumer", "10", "unknown key 'consumer'", "'consumers'"},
      {"{time: 2ms}", "{tme: 2ms}", "13", "unknown key 'tme'", "'time'"},
      {"{time: 2ms}", "{time: {exponental: 2ms}}", "13", "unknown key", "'exponential'"},
      {"2ms", "2", "13", "a time with a unit", "2ms"},
      {"500/s", "500", "8", "rate", "2000/s"},
      {"count: 1000", "count: -1", "7", "count", "whole number"},
      {"exchange: orders", "exchange: order", "6", "no exchange 'order'", "'orders'"},
      {"queue: billing", "queue: biling", "12", "no queue 'biling'", "'billing'"},
      {"destination: billing", "destination: bill", "3", "no queue 'bill'", "'billing'"},
      {"target: shop", "target: shp", "14", "no client 'shp'", "'shop'"},
      {"connection_reset", "conection_reset", "14", "unknown value", "'connection_reset'"},
      {"topic", "topics", "1", "unknown value", "'topic'"},
      {"duplicates", "duplicate", "15", "no 'duplicate'", "'duplicates'"},
      {"{name: billing}", "{name: billing, arguments: {x-max-lenght: 1}}", "2", "unknown argument", "'x-max-length'"},
      {"{name: billing}", "{name: billing, arguments: {x-message-ttl: 5s}}", "2", "x-message-ttl", "integer"},
      {"{name: billing}", "{name: billing, type: quorum}", "2", "unknown key 'type'", "x-queue-type"},
      {"{name: billing}", "{name: billing}, {name: billing}", "2", "twice", "line 2"},
      {"count: 1000", "count: 1000\n    count: 5", "8", "duplicate key 'count'", "line 7"},
      {"handler: {time: 2ms}", "classes: [{name: defualt}]", "13", "no message class", "'default'"},
      {"exchange: orders", "routing_key: #", "6", "routing_key", "quotes"},
      {", at: 1s", "", "14", "a fault needs", "'at'"},
      {"expect:", "policies: [{name: p, pattern: '', definition: {max-lenght: 1}}]\nexpect:", "15",
       "unknown policy key", "'max-length'"},
  };
  ASSERT_EQ(mistake_in(clean), "");
  for (const Case& each : cases) {
    const std::string message = mistake_in(replaced(clean, each.from, each.to));
    EXPECT_TRUE(message.starts_with("test.yaml:" + each.line + ": ") && contains(message, each.fault) &&
                contains(message, each.fix))
        << each.to << " gave: " << message;
  }
}

TEST(Mistakes, InAChangeNameTheChange) {
  EXPECT_EQ(mistake_in(clean, {"publishers.shp.count=1"}),
            "--set publishers.shp.count=1: there is no 'shp' in publishers. Did you mean 'shop'?");
  EXPECT_EQ(mistake_in(clean, {"network.rt=1ms"}), "--set network.rt=1ms: unknown key 'rt'. Did you mean 'rtt'?");
}

TEST(Scenario, ReadsTheSameHoweverItIsWritten) {
  const std::string expected = simulate(clean).json();
  std::string windows = "\xEF\xBB\xBF";
  for (const char letter : clean) {
    windows += letter == '\n' ? "\r\n" : std::string(1, letter);
  }
  for (const std::string& text :
       {windows, replaced(clean, "1000", "1_000"), replaced(clean, "1000", "1e3"), replaced(clean, "2ms", "2000 us"),
        replaced(clean, "true", "Yes"), replaced(clean, "500/s", "30000/min"),
        replaced(clean, "count: 1000", "<<: {count: 1000, rate: 1/s}")}) {
    EXPECT_EQ(simulate(text).json(), expected) << text;
  }
}

TEST(Scenario, AnotherFaultOrStrategyLeavesTheLuckOfTheRestAlone) {
  const Changes random{"faults=[{kind: consumer_crash, every: {exponential: 1s}, for: 0}]",
                       "consumers.biller.handler={failure_rate: 0.1, on_failure: reject}"};
  const Report before = simulate(clean, {random[1], "faults=[]"});
  EXPECT_EQ(simulate(clean, {random[1], "faults=[]", "publishers.shop.confirm.strategy=batch"})["lost"],
            before["lost"]);
  EXPECT_NE(simulate(clean, {random[1], "faults=[]", "seed=2"})["lost"], before["lost"]);
  EXPECT_EQ(simulate(clean, {random[0]}).text("faults[0].strikes[0]"),
            simulate(clean, {replaced(random[0], "[", "[{kind: connection_reset, every: {exponential: 1s}}, ")})
                .text("faults[1].strikes[0]"));
}

const std::string importing = R"(
definitions: export.json
publishers: [{name: p, vhost: shop, exchange: amq.topic, routing_key: order.new, count: 10}]
)";

TEST(Definitions, ApplyPoliciesOperatorPoliciesAndVhostDefaults) {
  const Report report = simulate(importing);
  EXPECT_EQ(report["queues[\"shop/orders.main\"].ready"], 4);
  EXPECT_EQ(report["queues[\"shop/orders.dead\"].ready"], 6);
  EXPECT_EQ(report["queues.plain.ready"], 0);
  EXPECT_EQ(simulate(importing, {"faults=[{kind: broker_restart, at: 1s}]"})["lost"], 0);
}

TEST(Definitions, CanBeOverriddenAndRemoved) {
  const std::string ready = "queues[\"shop/orders.main\"].ready";
  EXPECT_EQ(simulate(importing, {"queues=[{name: orders.main, vhost: shop, arguments: {x-max-length: 2}}]"})[ready], 2);
  EXPECT_EQ(simulate(importing, {"queues[\"orders.main\"].arguments.x-max-length=1"})[ready], 1);
  EXPECT_EQ(simulate(importing, {"parameters.cap.remove=true"})[ready], 8);
  EXPECT_EQ(simulate(importing, {"policies.limits.definition.max-length=3"})["queues[\"shop/orders.dead\"].ready"], 7);
  EXPECT_EQ(simulate(importing, {"queues[\"orders.main\"].remove=true"})["lost_by_cause.unroutable"], 10);
  EXPECT_TRUE(contains(mistake_in(importing, {"queues=[{name: plan, remove: true}]"}), "Did you mean 'plain'?"));
  EXPECT_TRUE(
      contains(mistake_in(importing, {"publishers.p.vhost=null", "publishers.p.must_reach=events"}), "vhost: shop"));
}

TEST(Definitions, SayWhatAnOverrideDropsAndHowToWriteANameWithDots) {
  EXPECT_TRUE(
      contains(simulate(importing, {"queues=[{name: events, vhost: shop, arguments: {x-max-length: 2}}]"}).summary(),
               "has no x-queue-type"));
  EXPECT_TRUE(contains(mistake_in(importing, {"queues.orders.main.durable=false"}), "in brackets: [\"orders."));
}

TEST(Definitions, ListWhatIsNotModelledAndShowNoSecrets) {
  for (const std::string queue : {"events", "outbound"}) {
    const Report report = simulate(importing, {"publishers.p.exchange=", "publishers.p.routing_key=" + queue});
    EXPECT_EQ(report["unmodelled"], 10);
    for (const char* line : {"stream: shop/events", "shovel: shop/to-partner", "mirroring: mirrored"}) {
      EXPECT_TRUE(contains(report.summary(), line)) << line;
    }
    EXPECT_FALSE(contains(report.json() + report.summary(), "SECRET"));
  }
}

}  // namespace
}  // namespace brokersim::test
