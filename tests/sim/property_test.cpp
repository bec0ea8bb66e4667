#include <gtest/gtest.h>

#include <cstdlib>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "tests/sim/scenario_inventor.hpp"
#include "tests/support.hpp"

namespace brokersim::test {
namespace {

/// Counts from the events of a trace alone, and checks the ledger's own rows against them.
class Recount final : public TraceSink {
 public:
  void begin(const TraceNames& /*names*/) override {}

  void write(const TraceRow& row) override {
    Message& message = messages_[{row.publisher, row.number}];
    message.events[row.event] += 1;
    if (row.event == Event::lost || row.event == Event::failed) {
      EXPECT_TRUE(message.causes.contains(row.cause)) << text_of(row.cause).name << " is not in its story";
      return;
    }
    if (row.event == Event::dropped || row.event == Event::owed || row.event == Event::deduplicated) {
      message.causes.insert(row.event == Event::deduplicated ? Cause::deduplicated : row.cause);
    }
    if (row.event == Event::acked) {
      message.causes.insert(Cause::acked_by_another);
    }
    if (row.queue < 0) {
      message.may_be_resent |= row.event == Event::pending;
      return;
    }
    std::map<Event, int>& events = message.queues[row.queue];
    ++events[row.event];
    const bool is_success = row.event == Event::processed || row.event == Event::processed_onward;
    if (is_success && events[Event::processed] + events[Event::processed_onward] == 1) {
      std::uint64_t& latest = latest_[{row.publisher, row.queue}];
      reordered_ += row.number < latest ? 1 : 0;
      latest = std::max(latest, row.number);
    }
  }

  /// A trace does not say which path a copy is on. So it gives the fate of a message that never left its first queues,
  /// and of one to which nothing happened; `undecided` counts the others.
  std::map<std::string, double> totals() {
    std::map<std::string, double> totals{{"produced", messages_.size()}, {"reordered", reordered_}};
    for (auto& [name, message] : messages_) {
      const bool is_confirmed = message.events[Event::confirmed] > 0;
      const bool went_on = message.events[Event::dead_lettered] + message.events[Event::republished] > 0;
      const bool has_copy = message.events[Event::pending] > 0;
      bool is_gone = message.queues.empty() && !message.may_be_resent;
      bool is_pending = message.queues.empty();
      bool is_awaited = false;
      for (auto& [queue, events] : message.queues) {
        const bool was_reached = events[Event::routed] > 0;
        const bool is_due = events[Event::processed] == 0 && (was_reached || events[Event::handed_on] == 0);
        const bool is_alive = events[Event::pending] > 0 || message.may_be_resent;
        is_pending |= is_due && is_alive;
        (was_reached ? is_gone : is_awaited) |= is_due && !is_alive;
        const int repeats = std::max(
            0, events[Event::processed] + events[Event::processed_onward] + events[Event::failed_after_effect] - 1);
        totals["most_duplicates"] += repeats + (went_on || is_alive ? events[Event::pending] : 0);
        totals["least_duplicates"] += events[Event::forwarded] == 0 ? repeats : 0;
      }
      totals["confirmed"] += is_confirmed ? 1 : 0;
      totals["dead_lettered"] += message.events[Event::dead_lettered] > 0 ? 1 : 0;
      const char* gone_as = message.events[Event::gave_up] > 0 && !is_confirmed ? "failed" : "lost";
      if (message.events[Event::unmodelled] > 0) {
        ++totals["undecided"];
      } else if (!went_on) {
        ++totals[is_awaited && has_copy && !is_gone ? "undecided"
                 : is_gone || is_awaited            ? gone_as
                 : is_pending                       ? "pending"
                                                    : "processed"];
      } else if (!has_copy && message.events[Event::processed] == 0) {
        ++totals[gone_as];
      } else {
        ++totals[message.events[Event::dropped] + message.events[Event::owed] + message.events[Event::deduplicated] ==
                             0 &&
                         !has_copy
                     ? "processed"
                     : "undecided"];
      }
    }
    return totals;
  }

 private:
  struct Message {
    bool may_be_resent = false;
    std::map<Event, int> events;
    std::set<Cause> causes;
    std::map<int, std::map<Event, int>> queues;
  };

  std::map<std::pair<int, std::uint64_t>, Message> messages_;
  std::map<std::pair<int, int>, std::uint64_t> latest_;
  double reordered_ = 0;
};

void check(const std::string& scenario) {
  Recount recount;
  const Report report(unjudged(source_of(scenario), &recount));
  EXPECT_EQ(report["produced"],
            report["processed"] + report["pending"] + report["unmodelled"] + report["failed"] + report["lost"]);
  EXPECT_EQ(report["pending"], report["moving"] + report["parked"] + report["stuck"]);

  std::map<std::string, double> totals = recount.totals();
  for (const char* count : {"produced", "confirmed", "reordered", "dead_lettered"}) {
    EXPECT_EQ(report[count], totals[count]) << count;
  }
  for (const char* fate : {"processed", "pending", "failed", "lost"}) {
    EXPECT_GE(report[fate], totals[fate]) << fate;
    EXPECT_LE(report[fate], totals[fate] + totals["undecided"]) << fate;
  }
  EXPECT_GE(report["duplicates"], totals["least_duplicates"]);
  EXPECT_LE(report["duplicates"], totals["most_duplicates"]);
  if (report.text("outcome") == "drained") {
    EXPECT_EQ(report["pending"], report["parked"]);
  }
  EXPECT_EQ(Report(unjudged(source_of(scenario))).json(), report.json());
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

TEST(Property, TheVerdictRepeats) {
  // None of these seeds has an endless loop to play out, which takes many minutes under the sanitizers.
  for (std::uint64_t seed = 26; seed <= 37; ++seed) {
    const std::string scenario = ScenarioInventor(seed).invent();
    EXPECT_EQ(simulate(scenario).json(), simulate(scenario).json()) << scenario;
  }
}

}  // namespace
}  // namespace brokersim::test
