#include "sim/sweep/comparison_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "sim/output/summary.hpp"
#include "sim/output/summary_lines.hpp"
#include "sim/output/text.hpp"

namespace brokersim {

std::string summarize_comparison(const Json& comparison) {
  using namespace summary;
  Rows rows{{"", "msg/s", "confirm p50 ms", "p99 ms", "produced", "lost", "failed", "duplicates", "pending", "outcome",
             "expect"}};
  std::string details;
  std::vector<std::string> notes = comparison["notes"];
  const Json& runs = comparison["runs"];
  const auto note = [&](const std::string& text) {
    if (std::find(notes.begin(), notes.end(), text) == notes.end()) {
      notes.push_back(text);
    }
  };
  for (const Json& run : runs) {
    const Json& result = run["result"];
    const Json& messages = result["messages"];
    const Json& passed = result["expect"]["passed"];
    rows.push_back({word(run["label"]), number(run["throughput"]), number(run["confirm_latency_ms"]["p50"]),
                    number(run["confirm_latency_ms"]["p99"]), count(messages["produced"]), count(messages["lost"]),
                    count(messages["failed"]), count(messages["duplicates"]), count(messages["pending"]),
                    word(result["outcome"]),
                    passed.is_null() ? "-"
                    : passed == true ? "met"
                                     : "FAILED"});
    std::vector<std::string> lines = failed_checks(result);
    for (const auto& more : {stoppage_lines(result), fault_lines(result), cause_lines(result)}) {
      lines.insert(lines.end(), more.begin(), more.end());
    }
    details += section(word(run["label"]) + ": " + verdict_of(result), lines);
    for (const Json& text : result["notes"]) {
      const bool is_common = std::all_of(runs.begin(), runs.end(), [&](const Json& other) {
        return std::find(other["result"]["notes"].begin(), other["result"]["notes"].end(), text) !=
               other["result"]["notes"].end();
      });
      note(is_common ? word(text) : word(run["label"]) + ": " + word(text));
    }
  }
  std::vector<std::string> assumed;
  for (const Json& run : runs) {
    for (const std::string& line : assumed_lines(run["result"], "confirm.window")) {
      std::erase_if(assumed, [&](const std::string& other) { return line.starts_with(other); });
      if (std::none_of(assumed.begin(), assumed.end(),
                       [&](const std::string& other) { return other.starts_with(line); })) {
        assumed.push_back(line);
      }
    }
  }
  return printable(fmt::format("{}: {} runs compared\n\n", word(comparison["name"]), runs.size()) + table(rows) +
                   details + section("Not modelled", unmodelled_lines(runs[0]["result"])) +
                   section("Assumed", shortened(assumed)) + section("Notes", shortened(notes)));
}

}  // namespace brokersim
