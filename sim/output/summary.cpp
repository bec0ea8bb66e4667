#include "sim/output/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "sim/output/summary_lines.hpp"
#include "sim/output/text.hpp"

namespace brokersim {
namespace {

using namespace summary;

std::string actor_tables(const Json& result) {
  Rows publishers{{"Publisher", "strategy", "msg/s", "confirm p50 ms", "p99 ms", "wait p99 ms"}};
  for (const auto& [name, it] : result["publishers"].items()) {
    publishers.push_back({name, word(it["strategy"]), number(it["throughput"]), number(it["confirm_latency_ms"]["p50"]),
                          number(it["confirm_latency_ms"]["p99"]), number(it["wait_ms"]["p99"])});
  }
  Rows consumers{{"Consumer", "queue", "msg/s", "processed", "calls", "latency p50 ms", "p99 ms"}};
  for (const auto& [name, it] : result["consumers"].items()) {
    consumers.push_back({name, word(it["queue"]), number(it["throughput"]), count(it["processed"]),
                         count(it["handler_calls"]), number(it["latency_ms"]["p50"]), number(it["latency_ms"]["p99"])});
  }
  Rows queues{{"Queue", "ready", "unacked", "max depth", "dead-lettered", "lost"}};
  for (const auto& [name, it] : result["queues"].items()) {
    if (!counts_of(it, {"processed", "pending", "unmodelled", "failed", "lost", "handed_on"}).empty()) {
      queues.push_back({name, count(it["ready"]), count(it["unacked"]), count(it["max_depth"]),
                        count(it["dead_lettered"]), count(it["lost"])});
    }
  }
  return short_table(publishers, 2) + short_table(consumers, 2) + short_table(queues);
}

std::string summarize_run(const Json& result) {
  const Json& messages = result["messages"];
  const Json& passed = result["expect"]["passed"];
  std::string text = fmt::format("{}: {}\n", word(result["name"]), verdict_of(result));
  text += passed.is_null() ? ""
          : passed == true ? success_of(result) + "\n"
                           : section("EXPECTATIONS FAILED", failed_checks(result));
  const std::string fates = counts_of(messages, {"processed", "pending", "unmodelled", "failed", "lost"});
  text += fmt::format(
      "\n  {} produced{}{}\n  {} confirmed, {} duplicates, {} reordered, {} dead-lettered\n  {} after {} virtual s, "
      "seed {}\n",
      count(messages["produced"]), fates.empty() ? "" : ": ", fates, count(messages["confirmed"]),
      count(messages["duplicates"]), count(messages["reordered"]), count(messages["dead_lettered"]),
      word(result["outcome"]), number(result["virtual_seconds"]), result["seed"].dump());
  return text + section("No way on", stoppage_lines(result)) + section("Causes", cause_lines(result)) +
         section("Pending", pending_lines(result)) + actor_tables(result) + section("Retries", retry_lines(result)) +
         section("Faults", fault_lines(result)) + section("Not modelled", unmodelled_lines(result)) +
         section("Assumed", assumed_lines(result)) +
         section("Notes", shortened(result["notes"].get<std::vector<std::string>>()));
}

}  // namespace

std::string success_of(const Json& result) {
  const auto is_idle = [](const Json& fault) { return fault["fired"] == 0 || fault["met_nothing"] == true; };
  return std::any_of(result["faults"].begin(), result["faults"].end(), is_idle)
             ? "Expectations met, but a fault never fired or met nothing."
             : "Expectations met.";
}

std::string verdict_of(const Json& result) {
  const Json& messages = result["messages"];
  if (messages["produced"] == 0) {
    return "no message was produced.";
  }
  const std::string outcome = word(result["outcome"]);
  const std::string prefix = outcome == "stalled" || outcome == "livelock" ? outcome + "; " : "";
  const std::string harmed = counts_of(messages, {"lost", "failed", "stuck", "unmodelled"});
  if (harmed.empty()) {
    return fmt::format("{}none of {} messages lost{}.", prefix, count(messages["produced"]),
                       messages["pending"] == 0 ? "" : fmt::format(", {} still pending", count(messages["pending"])));
  }
  return fmt::format("{}{} of {} messages{}.", prefix, harmed, count(messages["produced"]),
                     messages["confirmed_lost"] == 0
                         ? ""
                         : fmt::format("; {} of the lost had been confirmed", count(messages["confirmed_lost"])));
}

std::string summarize(const Json& result) { return printable(summarize_run(result)); }

}  // namespace brokersim
