#include "sim/hunt/account.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "sim/input/node.hpp"
#include "sim/output/document.hpp"
#include "sim/output/text.hpp"

namespace brokersim::hunt {
namespace {

std::string so_many(std::uint64_t count, const char* noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string as_yaml(const Json& value) { return one_line(parse_json(to_text(value), "hunt")); }

std::string fault_list(const Json& faults) {
  constexpr std::size_t most_listed = 10;
  std::string text;
  for (std::size_t index = 0; index < std::min(faults.size(), most_listed); ++index) {
    text += "    - " + as_yaml(faults[index]) + "\n";
  }
  return text + (faults.size() > most_listed ? fmt::format("    and {} more\n", faults.size() - most_listed) : "");
}

std::string headline_of(const Json& hunt) {
  const Json& tried = hunt["tried"];
  const std::string schedules = so_many(tried["schedules"], "schedule");
  const std::string start = hunt["complete"] == true ? "" : "INTERRUPTED; ";
  if (!hunt["findings"].empty()) {
    return fmt::format("{}{} in {} of {}.", start, so_many(hunt["findings"].size(), "distinct cause"),
                       grouped(tried["breached"]), schedules);
  }
  return fmt::format(
      "{}no breach found in {}{}. That is no proof that there is none.", start, schedules,
      tried["undecided"] == 0 ? "" : fmt::format(", but {} were undecided", grouped(tried["undecided"])));
}

std::string finding_text(const Json& finding, std::size_t number) {
  const auto text_of = [&](const char* key) { return finding[key].get<std::string>(); };
  const bool has_fate = finding["kind"] == "lost" || finding["kind"] == "failed";
  const Json& check = finding["check"];
  std::string text = fmt::format("\n{}. {}{}, in {}\n", number, has_fate ? text_of("kind") + ": " : "",
                                 text_of("cause"), so_many(finding["schedules"], "schedule"));
  text += text_of("meaning").empty() ? "" : "  " + text_of("meaning") + "\n";
  text += fmt::format("  {} {} and {}",
                      finding["shrunk"] == true ? "Shrunk to" : "Not shrunk:", so_many(finding["messages"], "message"),
                      finding["faults"].empty() ? "no fault" : so_many(finding["faults"].size(), "fault"));
  if (!check["path"].get<std::string>().empty()) {
    text += fmt::format("; {} is {}, expected {}", check["path"].get<std::string>(), check["actual"].get<std::string>(),
                        check["expected"].get<std::string>());
  }
  text += "\n" + fault_list(finding["faults"]);
  return text + (text_of("prevented_by").empty() ? "" : "  Prevented by: " + text_of("prevented_by") + "\n");
}

std::string tried_text(const Json& hunt) {
  const Json& tried = hunt["tried"];
  std::string text = fmt::format(
      "\nTried\n  {} at seed {} against {}, with up to {} in a schedule\n  {} passed, of which {} met no message; {} "
      "breached; {} undecided\n",
      so_many(tried["messages"], "message"), hunt["seed"].dump(), as_yaml(hunt["expect"]),
      so_many(tried["max_faults"], "fault"), grouped(tried["passed"]), grouped(tried["met_nothing"]),
      grouped(tried["breached"]), grouped(tried["undecided"]));
  if (!tried["first_undecided"].is_null()) {
    text += "  Undecided: messages were still moving when the run was given up, or none was produced. The first had";
    text += tried["first_undecided"].empty() ? " no fault.\n" : "\n" + fault_list(tried["first_undecided"]);
  }
  std::vector<std::vector<std::string>> rows{{"fault", "schedules", "longest"}};
  for (const auto& kind : tried["kinds"].items()) {
    rows.push_back({kind.key(), grouped(kind.value()["schedules"]), kind.value()["longest"]});
  }
  const std::vector<std::string> untried = tried["not_tried"];
  return text + "\n" + table(rows) +
         (untried.empty() ? "" : fmt::format("  Not tried: {}\n", fmt::join(untried, ", ")));
}

}  // namespace

std::string account_of(const Json& document) {
  const Json hunt = with_escaped_text(document);
  std::string text = hunt["name"].get<std::string>() + ": " + headline_of(hunt) + "\n";
  for (std::size_t index = 0; index < hunt["findings"].size(); ++index) {
    text += finding_text(hunt["findings"][index], index + 1);
  }
  const std::vector<std::string> notes = hunt["notes"];
  return printable(text + tried_text(hunt) +
                   (notes.empty() ? "" : fmt::format("\nNotes\n  {}\n", fmt::join(notes, "\n  "))));
}

}  // namespace brokersim::hunt
