#include "sim/jobs/sweep/findings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "sim/formats/output/text.hpp"
#include "sim/results/rests_on.hpp"
#include "sim/results/summary_lines.hpp"

namespace brokersim {
namespace {

using Lines = std::vector<std::string>;

/// Keeps the first few lines, and adds a line for the rest.
Lines at_most(std::size_t most, Lines lines, const char* rest = "and {} more; --json lists all") {
  if (const std::size_t size = lines.size(); size > most + 1) {
    lines.resize(most);
    lines.push_back(fmt::format(fmt::runtime(rest), grouped(size - most)));
  }
  return lines;
}

std::vector<std::size_t> worst_first(const std::vector<Contender>& contenders) {
  std::vector<std::size_t> order(contenders.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) {
    const Contender& contender = contenders[index];
    return std::tuple(contender.status, contender.lost, -contender.score);
  });
  return order;
}

std::string verdict_on(const Contender& contender) {
  if (contender.status != Status::fail) {
    return contender.status == Status::error ? "ERROR" : name_of(contender.status);
  }
  const std::string kind = contender.problems.front()["kind"];
  return kind.empty() ? "FAIL" : "FAIL: " + kind;
}

std::string problem_in_words(const Json& problem, std::uint64_t seeds) {
  std::string text = problem["text"];
  if (seeds == 1 || !problem.contains("runs") || problem["kind"] == "behind") {
    return text;
  }
  const std::uint64_t runs = problem["runs"];
  return fmt::format("{} [seed {}{}]", text, problem["seed"].dump(),
                     runs == 1 ? " alone" : fmt::format("; {} of {} seeds", grouped(runs), grouped(seeds)));
}

std::string news_of(const std::vector<Contender>& contenders, const Contender& worst, const std::string& noun,
                    std::uint64_t seeds, bool has_faults) {
  const auto short_of_a_pass = static_cast<std::size_t>(
      std::ranges::count_if(contenders, [](const Contender& each) { return each.status > Status::behind; }));
  const bool is_alone = contenders.size() == 1;
  if (short_of_a_pass > 0) {
    return fmt::format(
        "{} did not pass. {}{}{}.",
        is_alone ? "it" : fmt::format("{} of {} {}", grouped(short_of_a_pass), grouped(contenders.size()), noun),
        short_of_a_pass > 1 ? "The worst is " : "", is_alone ? "" : worst.label + ": ",
        problem_in_words(worst.problems.front(), seeds));
  }
  const Contender& lossiest = *std::ranges::max_element(contenders, {}, &Contender::lost);
  return (is_alone ? "it" : fmt::format("all {} {}", grouped(contenders.size()), noun)) + " passed" +
         (lossiest.lost > 0
              ? fmt::format(", but {} lost up to {} messages in a run", lossiest.label, rounded(lossiest.lost))
          : worst.status == Status::behind
              ? fmt::format(", but {} is behind: {}", worst.label, problem_in_words(worst.problems.front(), seeds))
          : has_faults ? ""
                       : ", but without any fault") +
         ".";
}

/// Contenders went wrong in the same way if their problems have the same cause, or differ only in their numbers.
std::string way_of(const Contender& contender) {
  std::string way;
  for (const Json& problem : contender.problems) {
    const Json meaning = problem.value("meaning", Json());
    way += summary::word(meaning.is_null() ? problem["text"] : meaning);
  }
  std::erase_if(way, [](unsigned char letter) { return std::isdigit(letter) != 0 || letter == ',' || letter == '.'; });
  return way;
}

std::vector<Lines> troubles_of(const std::vector<Contender>& contenders, const std::vector<std::size_t>& order,
                               std::uint64_t seeds) {
  constexpr std::size_t most_problems = 3;
  std::vector<Lines> troubles;
  std::vector<Lines> alike;
  std::map<std::string, std::size_t> places;
  for (const std::size_t index : order) {
    const Contender& contender = contenders[index];
    if (contender.problems.empty()) {
      continue;
    }
    if (const auto [place, is_new] = places.try_emplace(way_of(contender), troubles.size()); !is_new) {
      alike[place->second].push_back(contender.label);
      continue;
    }
    alike.emplace_back();
    Lines& lines = troubles.emplace_back();
    for (std::size_t rank = 0; rank < std::min(most_problems, contender.problems.size()); ++rank) {
      const Json& problem = contender.problems[rank];
      const bool has_cause = problem.value("meaning", Json()).is_string();
      lines.push_back((rank == 0 ? contender.label + ": " : "also: ") + problem_in_words(problem, seeds) +
                      (has_cause ? ": " + summary::word(problem["meaning"]) : ""));
      if (has_cause) {
        lines.push_back("prevented by: " + summary::word(problem["prevented_by"]));
      }
    }
  }
  for (std::size_t place = 0; place < troubles.size(); ++place) {
    if (!alike[place].empty()) {
      troubles[place].push_back(fmt::format("likewise: {}", fmt::join(at_most(2, alike[place], "and {} more"), "; ")));
    }
  }
  return troubles;
}

/// Picks the best contender, the worst few, and as many of the runners-up as there is room for.
std::vector<std::size_t> shown_of(std::vector<std::size_t> order, std::optional<std::size_t> best) {
  constexpr std::ptrdiff_t worst = 4;
  constexpr std::ptrdiff_t runners_up = 12;
  if (std::ssize(order) > worst + runners_up + 2) {
    std::stable_partition(order.begin(), order.end(), [&](std::size_t index) { return index != best; });
    order.erase(order.begin() + worst, order.end() - runners_up);
  }
  std::ranges::sort(order);
  return order;
}

Lines assumptions_of(const Json& document) {
  Lines lines = document.value(Json::json_pointer("/recommendation/assumptions"), Lines{});
  if (const Json faults = document.value("faults", Json::array()); !faults.empty()) {
    lines.insert(lines.begin(),
                 fmt::format("no other fault than {}", fmt::join(at_most(3, faults, "and {} more"), ", ")));
  }
  return lines;
}

}  // namespace

void Contender::take_standing(const Json& described) {
  while (described["status"] != name_of(status)) {
    status = static_cast<Status>(static_cast<int>(status) + 1);
  }
  problems = described["problems"];
}

void Contender::add_stored(Status worst, const std::string& text) {
  status = worst;
  problems.push_back({{"kind", ""}, {"text", text}});
}

Findings findings_of(const Json& document, const std::vector<Contender>& contenders, std::optional<std::size_t> best,
                     const std::string& noun, std::uint64_t seeds) {
  const std::vector<std::size_t> order = worst_first(contenders);
  const Contender& worst = contenders[order.front()];
  Findings findings{.name = document["name"],
                    .news = with_reservation(
                        news_of(contenders, worst, noun, seeds, document.value("faults", Json()) != Json::array()),
                        rests_on_in(document)),
                    .is_sound = worst.status == Status::pass,
                    .shown = shown_of(order, best),
                    .troubles = troubles_of(contenders, order, seeds),
                    .assumed = assumptions_of(document),
                    .has_choice = best.has_value()};
  for (std::size_t index = 0; index < contenders.size(); ++index) {
    findings.verdicts.push_back(index == best ? "best" : verdict_on(contenders[index]));
  }
  if (document.contains("recommendation")) {
    const Json& recommendation = document["recommendation"];
    findings.recommendation = recommendation["caveats"].get<Lines>();
    findings.recommendation.insert(findings.recommendation.begin(), recommendation["text"].get<std::string>());
  } else {
    findings.recommendation = {
        (best ? "Best: " + contenders[*best].label + ". " : "") +
        "An earlier release made this result, by a laxer verdict. Run it again for a recommendation."};
  }
  return findings;
}

std::vector<std::string> unmodelled_note(const Json& items) {
  std::map<std::string, Lines> names;
  for (const Json& item : items) {
    names[item["kind"]].push_back(item["name"]);
  }
  Lines kinds;
  for (const auto& [kind, of_kind] : names) {
    kinds.push_back(fmt::format("{} ({})", kind, fmt::join(at_most(1, of_kind, "and {} more"), ", ")));
  }
  return kinds.empty() ? Lines{} : Lines{fmt::format("Not modelled: {}.", fmt::join(kinds, "; "))};
}

std::string text_of(const Findings& findings) {
  constexpr std::size_t most_troubles = 3;
  constexpr std::size_t most_lines = 4;
  summary::Rows rows{findings.rows.front()};
  for (const std::size_t index : findings.shown) {
    rows.push_back(findings.rows[index + 1]);
  }
  const std::size_t hidden = findings.rows.size() - rows.size();
  Lines troubles;
  for (const Lines& trouble : findings.troubles) {
    troubles.push_back(fmt::format("{}", fmt::join(trouble, "\n      ")));
  }
  return printable(
      fmt::format("{}: {}\n\n", findings.name, findings.news) + table(rows, findings.label_columns) +
      (hidden > 0 ? fmt::format("  and {} more between the best and the worst; --json lists all\n", grouped(hidden))
                  : "") +
      "  " + findings.legend + "\n" + summary::section("What went wrong", at_most(most_troubles, troubles)) +
      summary::section("Assumed", at_most(most_lines, findings.assumed)) +
      summary::section("Notes", at_most(most_lines, findings.notes)) +
      fmt::format("{}  {}\n", recommendation_title, fmt::join(findings.recommendation, "\n  ")));
}

}  // namespace brokersim
