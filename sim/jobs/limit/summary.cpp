#include <fmt/format.h>

#include "sim/formats/output/text.hpp"
#include "sim/jobs/limit/account.hpp"
#include "sim/results/rests_on.hpp"
#include "sim/results/summary_lines.hpp"

namespace brokersim::limit {
namespace {

std::vector<std::string> first_few(std::vector<std::string> lines) {
  constexpr std::size_t most = 4;
  if (const std::size_t size = lines.size(); size > most + 1) {
    lines.resize(most);
    lines.push_back(fmt::format("and {} more; --json lists all", grouped(size - most)));
  }
  return lines;
}

std::string what_breaks(const Json& account) {
  const Json& beyond = account["beyond"];
  if (beyond.is_null()) {
    return "";
  }
  std::vector<std::string> lines{summary::word(beyond["text"]) +
                                 (beyond["seed"].is_null() ? "" : fmt::format(" [seed {}]", beyond["seed"].dump()))};
  if (!beyond["meaning"].is_null()) {
    lines.push_back(beyond["meaning"]);
    lines.push_back("prevented by: " + summary::word(beyond["prevented_by"]));
  }
  const std::string label = beyond["label"];
  return summary::section(account["status"] == "boundary" ? "What breaks first, at " + label : "At " + label, lines);
}

/// A search crowds its values around the limit. Of those that agree with both their neighbours, a few are enough.
std::vector<Json> worth_showing(const Json& tried) {
  constexpr double apart = 1.15;
  std::vector<Json> shown;
  for (std::size_t index = 0; index < tried.size(); ++index) {
    const Json& trial = tried[index];
    const bool is_inside = index > 0 && index + 1 < tried.size() && tried[index - 1]["status"] == trial["status"] &&
                           tried[index + 1]["status"] == trial["status"];
    if (!is_inside || trial["value"].get<double>() >= apart * shown.back()["value"].get<double>()) {
      shown.push_back(trial);
    }
  }
  return shown;
}

std::string values_tried(const Json& account) {
  const bool shows_load = account["figure"] == "utilisation";
  summary::Rows rows{{"value", "result", "seeds passed", shows_load ? "load of capacity" : account["figure"]}};
  for (const Json& trial : worth_showing(account["tried"])) {
    const Json& runs = trial["runs"];
    const auto passed = std::count_if(runs.begin(), runs.end(), [](const Json& run) { return run["passed"] == true; });
    const Json& figure = trial["figure"];
    rows.push_back(
        {trial["label"],
         trial["status"] == "fail"            ? "FAIL: " + summary::word(trial["problem"])
         : trial["value"] == account["value"] ? "pass: the limit"
                                              : summary::word(trial["status"]),
         runs.empty() ? "-" : fmt::format("{} of {}", passed, runs.size()),
         shows_load && figure.is_number() ? rounded(100 * figure.get<double>()) + "%" : summary::number(figure)});
  }
  return rows.size() > 1 ? "\nTried\n" + table(rows, 2) : "";
}

}  // namespace

std::string headline_of(const Json& account) {
  return summary::word(account["name"]) + ": " +
         with_reservation(summary::word(account["text"]) + ".", rests_on_in(account));
}

std::string summarize(const Json& account) {
  const Json safe = with_escaped_text(account);
  return headline_of(safe) + "\n" + what_breaks(safe) + summary::section("Take care", safe["caveats"]) +
         values_tried(safe) + summary::section("Assumed", first_few(safe["assumptions"])) +
         summary::section("Notes", first_few(safe["notes"]));
}

}  // namespace brokersim::limit
