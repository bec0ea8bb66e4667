#include <gtest/gtest.h>

#include <cstdlib>
#include <map>

#include "tests/sim/scenario_inventor.hpp"
#include "tests/support.hpp"

namespace brokersim::test {
namespace {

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
    ++debt.events[row.event];
    const bool is_success = row.event == Event::processed || row.event == Event::processed_onward;
    if (is_success && debt.events[Event::processed] + debt.events[Event::processed_onward] == 1) {
      std::uint64_t& latest = latest_[{row.publisher, row.queue}];
      reordered_ += row.number < latest ? 1 : 0;
      latest = std::max(latest, row.number);
    }
  }

  /// `undecided` counts messages whose only trouble is a queue that they may yet get to: one that they must reach,
  /// or that a handler publishes them to.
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
        (debt.was_reached && message.events[Event::republished] == 0 ? is_gone : is_awaited) |= is_due && !is_alive;
        totals["repeated_effects"] += std::max(0, debt.events[Event::processed] + debt.events[Event::processed_onward] +
                                                      debt.events[Event::failed_after_effect] - 1);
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
