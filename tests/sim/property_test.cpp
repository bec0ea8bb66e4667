#include <gtest/gtest.h>

#include <cstdlib>
#include <map>

#include "core/support/hash.hpp"
#include "tests/support.hpp"

namespace brokersim::test {
namespace {

class ScenarioInventor {
 public:
  explicit ScenarioInventor(std::uint64_t seed) : seed_(seed) {}

  std::string invent() {
    std::string text = "seed: " + std::to_string(seed_) + "\nduration: " + pick({"300ms", "3s", "3s"}) + "\n";
    text += "broker: {fsync: " + pick({"0", "3ms"}) + "}\n";
    text += "network: {rtt: " + pick({"1ms", "20ms", "{exponential: 10ms}"}) + maybe(", socket_buffer: 8KiB") +
            maybe(", bandwidth: 500kB/s") + "}\n";
    text += "exchanges:\n- {name: x, type: " + pick({"direct", "topic", "fanout"}) +
            maybe(", arguments: {alternate-exchange: spare}") + "}\n";
    text += "- {name: spare, type: fanout" + maybe(", auto_delete: true") + "}\n";
    text += "bindings:\n- {source: x, destination: a, routing_key: a}\n- {source: spare, destination: c}\n";
    text += maybe("- {source: x, destination: b, routing_key: a}\n") + maybe("- {source: spare, destination: a}\n");
    text += "queues:\n" + repeat({"a", "b", "c"}, &ScenarioInventor::queue);
    text += "publishers:\n" + repeat({"p1", "p2"}, &ScenarioInventor::publisher);
    text += "consumers:\n" + repeat({"c1", "c2"}, &ScenarioInventor::consumer);
    return text + "faults:\n" + repeat({"f1", "f2", "f3"}, &ScenarioInventor::fault);
  }

 private:
  std::string pick(const std::vector<std::string>& choices) { return choices[mix(seed_, draws_++) % choices.size()]; }
  std::string maybe(const std::string& text) { return pick({text, "", ""}); }

  std::string repeat(const std::vector<std::string>& names, std::string (ScenarioInventor::*item)()) {
    std::string text;
    for (const std::string& name : names) {
      text += "- {name: " + name + (this->*item)() + "}\n";
    }
    return text;
  }

  std::string queue() {
    const std::string quorum = ", arguments: {x-queue-type: quorum" +
                               maybe(", x-delivery-limit: " + pick({"-1", "1"})) +
                               pick({"", ", x-overflow: reject-publish, x-dead-letter-strategy: at-least-once"});
    const std::string classic = pick({"", "", "", ", durable: false", ", auto_delete: true"}) +
                                ", arguments: {x-queue-type: classic" + maybe(", x-max-priority: 2") +
                                maybe(", x-overflow: " + pick({"reject-publish", "reject-publish-dlx"}));
    return pick({quorum, classic}) + maybe(", x-max-length: " + pick({"0", "5", "20"})) +
           maybe(", x-message-ttl: " + pick({"0", "50", "700"})) + maybe(maybe(", x-expires: 400")) +
           maybe(", x-single-active-consumer: true") +
           pick({"", ", x-dead-letter-exchange: " + pick({"x", "spare", "missing"}),
                 ", x-dead-letter-exchange: '', x-dead-letter-routing-key: " + pick({"a", "b", "c"})}) +
           "}";
  }

  std::string publisher() {
    return ", exchange: " + pick({"x", "x", "''", "spare"}) + ", routing_key: " + pick({"a", "a", "b", "none"}) +
           ", count: 60" + pick({"", ", rate: 100/s", ", rate: {poisson: 300/s}"}) +
           ", persistent: " + pick({"true", "true", "false"}) + maybe(", mandatory: true") +
           maybe(maybe(", must_reach: [b]")) +
           ", confirm: {strategy: " + pick({"none", "single", "batch", "async", "transaction"}) + ", window: 7" +
           maybe(", timeout: 15ms") + "}" + pick({"", ", retry: {initial_interval: 10ms}"}) +
           ", classes: [{name: plain}, {name: odd, share: 0.2, priority: 5" + maybe(", ttl: {uniform: [0, 100ms]}") +
           maybe(maybe(", size: 17MiB")) + "}]";
  }

  std::string consumer() {
    return ", queue: " + pick({"a", "a", "b", "c"}) + ", prefetch: " + pick({"0", "1", "5"}) + maybe(", start: 400ms") +
           maybe(", buffer: unbounded") + maybe(", priority: 1") +
           ", ack: " + pick({"no_ack", "before_handler", "after_handler", "after_handler", "after_handler", "never"}) +
           ", handler: {time: " + pick({"2ms", "{exponential: 10ms}"}) + ", failure_rate: " + pick({"0", "0.3"}) +
           maybe(", fails: after_effect") +
           ", on_failure: " + pick({"reject", "reject", "nack_requeue", "ack", "hold"}) + "}" +
           maybe(", classes: [{name: odd, failure_rate: 1}]");
  }

  std::string fault() {
    return ", kind: " + pick({"broker_restart", "broker_kill", "power_loss", "connection_reset", "consumer_crash"}) +
           pick({", at: {uniform: [0, 700ms]}", ", every: {exponential: 400ms}", ", at: 1h"}) +
           ", for: " + pick({"0", "50ms", "300ms"});
  }

  std::uint64_t seed_;
  std::uint64_t draws_ = 0;
};

/// Counts from the events of a trace alone. It ignores the rows in which the ledger gives its own verdict.
class Recount final : public TraceSink {
 public:
  void begin(const TraceNames& /*names*/) override {}

  void write(const TraceRow& row) override {
    Message& message = messages_[{row.publisher, row.number}];
    message.events[row.event] += 1;
    if (row.queue < 0 || row.event == Event::dead_lettered) {
      message.may_be_resent |= row.event == Event::pending;
      return;
    }
    Debt& debt = message.debts[row.queue];
    const bool arrives = row.event == Event::routed || row.event == Event::forwarded;
    if (row.event == Event::handed_on) {
      debt.is_open = false;
    } else if (row.event == Event::forwarded || row.event == Event::pending || (arrives && !debt.was_reached)) {
      debt.is_open = true;
    }
    debt.was_reached |= arrives;
    if (debt.events[row.event]++ == 0 && row.event == Event::processed) {
      std::uint64_t& latest = latest_[{row.publisher, row.queue}];
      reordered_ += row.number < latest ? 1 : 0;
      latest = std::max(latest, row.number);
    }
  }

  /// `undecided` counts messages whose only trouble is a queue that they must reach and may yet get to.
  std::map<std::string, double> totals() {
    std::map<std::string, double> totals{{"produced", messages_.size()}, {"reordered", reordered_}};
    for (auto& [name, message] : messages_) {
      const bool is_confirmed = message.events[Event::confirmed] > 0;
      bool is_gone = message.debts.empty() && !message.may_be_resent;
      bool is_pending = message.debts.empty();
      bool is_awaited = false;
      bool has_copy = false;
      for (auto& [queue, debt] : message.debts) {
        const bool is_due = debt.is_open && debt.events[Event::processed] == 0;
        const bool is_alive = debt.events[Event::pending] > 0 || message.may_be_resent;
        has_copy |= debt.events[Event::pending] > 0;
        is_pending |= is_due && is_alive;
        (debt.was_reached ? is_gone : is_awaited) |= is_due && !is_alive;
        totals["repeated_effects"] +=
            std::max(0, debt.events[Event::processed] + debt.events[Event::failed_after_effect] - 1);
      }
      totals["confirmed"] += is_confirmed ? 1 : 0;
      totals["dead_lettered"] += message.events[Event::dead_lettered] > 0 ? 1 : 0;
      const char* gone_as = message.events[Event::gave_up] > 0 && !is_confirmed ? "failed" : "lost";
      if (is_awaited && has_copy && !is_gone) {
        totals["undecided"] += 1;
      } else {
        totals[is_gone || is_awaited ? gone_as : is_pending ? "pending" : "processed"] += 1;
      }
    }
    return totals;
  }

 private:
  struct Debt {
    bool is_open = true;
    bool was_reached = false;
    std::map<Event, int> events;
  };

  struct Message {
    bool may_be_resent = false;
    std::map<Event, int> events;
    std::map<int, Debt> debts;
  };

  std::map<std::pair<int, std::uint64_t>, Message> messages_;
  std::map<std::pair<int, int>, std::uint64_t> latest_;
  double reordered_ = 0;
};

void check(const std::string& scenario) {
  Recount recount;
  const Report report = simulate(scenario, {}, &recount);
  EXPECT_EQ(report["produced"],
            report["processed"] + report["pending"] + report["unmodelled"] + report["failed"] + report["lost"]);
  EXPECT_EQ(report["pending"], report["moving"] + report["parked"] + report["stuck"]);

  std::map<std::string, double> totals = recount.totals();
  for (const char* count : {"produced", "processed", "confirmed", "reordered", "dead_lettered"}) {
    EXPECT_EQ(report[count], totals[count]) << count;
  }
  for (const char* fate : {"pending", "failed", "lost"}) {
    EXPECT_GE(report[fate], totals[fate]) << fate;
    EXPECT_LE(report[fate], totals[fate] + totals["undecided"]) << fate;
  }
  const double left = report["queues.a.ready"] + report["queues.b.ready"] + report["queues.c.ready"];
  EXPECT_GE(report["duplicates"], totals["repeated_effects"]);
  if (report.text("outcome") == "drained") {
    EXPECT_LE(report["duplicates"], totals["repeated_effects"] + left);
    EXPECT_EQ(report["pending"], report["parked"]);
  }
  EXPECT_EQ(simulate(scenario).json(), report.json());
}

TEST(Property, TheLedgerBalancesAgreesWithTheTraceAndRepeats) {
  const char* wanted = std::getenv("BROKERSIM_TEST_SCENARIOS");
  const std::uint64_t scenarios = wanted != nullptr ? std::stoull(wanted) : 200;
  for (std::uint64_t seed = 1; seed <= scenarios && !HasFailure(); ++seed) {
    const std::string scenario = ScenarioInventor(seed).invent();
    SCOPED_TRACE(scenario);
    EXPECT_NO_THROW(check(scenario));
  }
}

}  // namespace
}  // namespace brokersim::test
