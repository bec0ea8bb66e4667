#include "sim/results/headline.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "sim/results/summary_lines.hpp"

namespace brokersim {
namespace {

using namespace summary;

std::string harm_in(const Json& result) {
  return counts_of(result["messages"], {"lost", "failed", "stuck", "unmodelled"});
}

/// Gives "stalled", "livelock" or an empty string.
std::string jam_in(const Json& result) {
  const std::string outcome = word(result["outcome"]);
  return outcome == "stalled" || outcome == "livelock" ? outcome : "";
}

std::vector<Fold> folded_objections(const Json& result) {
  std::vector<std::string> texts;
  for (const Json& objection : objections_in(result)) {
    texts.push_back((objection["undecided"] == true ? "undecided: " : "") + word(objection["text"]));
  }
  return fold(texts);
}

/// What became of the messages.
std::string tally_of(const Json& result) {
  const Json& messages = result["messages"];
  if (messages["produced"] == 0) {
    return "no message was produced";
  }
  const std::string jam = jam_in(result).empty() ? "" : jam_in(result) + "; ";
  if (const std::string harm = harm_in(result); !harm.empty()) {
    return fmt::format("{}{} of {} messages{}", jam, harm, count(messages["produced"]),
                       messages["confirmed_lost"] == 0
                           ? ""
                           : fmt::format("; {} of the lost had been confirmed", count(messages["confirmed_lost"])));
  }
  const Json& alarms = result["alarms"];
  return fmt::format(
      "{}none of {} messages lost{}{}{}", jam, count(messages["produced"]),
      result.value("evidence", "marks") == "marks" ? "" : " as far as the wire shows",
      messages["pending"] == 0 ? "" : fmt::format(", {} still pending", count(messages["pending"])),
      alarms["raised"] == 0 ? "" : fmt::format(", but the broker was in alarm for {} s", number(alarms["seconds"])));
}

}  // namespace

const Json& objections_in(const Json& result) {
  static const Json none = Json::array();
  return result.contains("verdict") ? result["verdict"]["objections"] : none;
}

std::string verdict_of(const Json& result) {
  const Json& objections = objections_in(result);
  if (objections.empty()) {
    return tally_of(result) + ".";
  }
  const Json& lost = result["messages"]["lost"];
  const bool is_loss_untold = lost != 0 && objections.front()["kind"] != "lost";
  return folded_objections(result).front().line +
         (is_loss_untold ? fmt::format("; {} of {} messages lost.", count(lost), count(result["messages"]["produced"]))
                         : ".");
}

std::vector<std::string> like_the_headline(const Json& result) {
  const std::vector<Fold> folds = folded_objections(result);
  return folds.empty() ? std::vector<std::string>{}
                       : std::vector(folds.front().members.begin() + 1, folds.front().members.end());
}

bool is_bad_news(const Json& result) {
  return !objections_in(result).empty() || result["expect"]["passed"] == false || result["messages"]["produced"] == 0 ||
         !jam_in(result).empty() || !harm_in(result).empty();
}

std::string success_of(const Json& result) {
  const auto is_idle = [](const Json& fault) { return fault["fired"] == 0 || fault["met_nothing"] == true; };
  std::vector<std::string> doubts;
  if (const std::string harm = harm_in(result); !harm.empty()) {
    doubts.push_back("only because `expect` allows " + harm);
  }
  if (std::any_of(result["faults"].begin(), result["faults"].end(), is_idle)) {
    doubts.emplace_back("a fault never fired or hit no message");
  }
  return fmt::format("Expectations met{}{}.", doubts.empty() ? "" : ", but ", fmt::join(doubts, ", and "));
}

std::vector<Fold> further_problems(const Json& result) {
  std::vector<Fold> problems = folded_objections(result);
  if (!problems.empty()) {
    problems.erase(problems.begin());
  }
  // The check behind the first objection names the path that would allow it. The checks behind the other objections
  // would only repeat them.
  const Json& objections = objections_in(result);
  std::vector<std::string> checks;
  for (const Json& check : result["expect"]["checks"]) {
    if (check["passed"] == false && (!check.contains("why") || check["why"] == objections.front()["text"])) {
      checks.push_back(check_line(check));
    }
  }
  for (Fold& check : fold(checks)) {
    const auto is_the_same = [&](const Fold& problem) { return problem.line == check.line; };
    if (std::none_of(problems.begin(), problems.end(), is_the_same)) {
      problems.push_back(std::move(check));
    }
  }
  return problems;
}

}  // namespace brokersim
