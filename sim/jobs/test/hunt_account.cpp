// A hunt of real programs as text.
#include <fmt/format.h>

#include "sim/jobs/test/moment_hunt.hpp"
#include "sim/jobs/test/stories.hpp"
#include "sim/results/summary_lines.hpp"
#include "sim/scenario/document.hpp"

namespace brokersim::test {
namespace {

using namespace summary;

std::string headline_of(const Json& hunt) {
  const Json& doubts = hunt["verdict"]["doubts"];
  if (!hunt["findings"].empty()) {
    const Json& first = hunt["findings"][0];
    return word(first["text"]) +
           (first["faults"].empty() ? " without any fault" : " under " + word(first["faults"][0]["kind"]));
  }
  if (hunt["verdict"]["status"] != "pass") {
    return "undecided: " + (doubts.empty() ? "the hunt was interrupted" : word(doubts[0]));
  }
  return fmt::format("nothing found in {} schedules{}", count(hunt["tried"]["schedules"]),
                     hunt["evidence"] == "marks" ? "" : ", as far as the wire shows");
}

}  // namespace

std::string account_of_hunt(const Json& document) {
  const Json hunt = with_escaped_text(document);
  std::string text = fmt::format("{}: {}.\n", word(hunt["name"]), headline_of(hunt));
  std::size_t number = 0;
  for (const Json& finding : hunt["findings"]) {
    std::vector<std::string> lines;
    for (const Json& fault : finding["faults"]) {
      lines.push_back("under: " + one_line(parse_json(fault.dump(), "the hunt", false)));
    }
    if (!word(finding["prevented_by"]).empty()) {
      lines.push_back("why: " + word(finding["meaning"]));
      lines.push_back("prevented by: " + word(finding["prevented_by"]));
    }
    lines.emplace_back(finding.value("replays_exactly", false) ? "a replay gave the same result, byte for byte"
                                                               : "it happened again when the run was repeated");
    text += section(fmt::format("{}. {}", ++number, word(finding["text"])), lines);
  }
  const Json& tried = hunt["tried"];
  std::vector<std::string> lines{fmt::format("{} schedules in {} runs: {}", count(tried["schedules"]),
                                             count(tried["runs"]),
                                             counts_of(tried, {"passed", "breached", "undecided"}))};
  for (const auto& [kind, times] : tried["kinds"].items()) {
    lines.push_back(fmt::format("{}: {}", kind, count(times)));
  }
  if (tried["dropped"] != 0) {
    lines.push_back(count(tried["dropped"]) + " more were dropped, as their moment never came");
  }
  text += section("Tried", lines) + section("Undecided", shortened(hunt["verdict"]["doubts"])) +
          section("Notes", shortened(hunt["notes"]));
  const bool has_story = !document["findings"].empty() && !document["findings"][0]["stories"].empty();
  return text + (has_story ? "\n" + tell_with_code(document["findings"][0]["stories"][0]) : "");
}

}  // namespace brokersim::test
