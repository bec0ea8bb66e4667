#include "sim/jobs/hunt/account.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "sim/formats/input/document_node.hpp"
#include "sim/formats/output/folding.hpp"
#include "sim/formats/output/text.hpp"
#include "sim/results/rests_on.hpp"
#include "sim/results/summary_lines.hpp"
#include "sim/scenario/document.hpp"

// A stored hunt may lack `verdict`, `coverage`, `assumed`, and in a finding `fix`, `likewise` and the paths.
namespace brokersim::hunt {
namespace {

using Lines = std::vector<std::string>;
using summary::word;

std::string so_many(std::uint64_t count, const char* noun, const char* plural_ending = "s") {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : plural_ending);
}

std::string as_yaml(const Json& value) { return one_line(parse_json(to_text(value), "hunt")); }

/// Lists the first few items, and says how many are left.
std::string some_of(const Lines& items, std::size_t most, const char* separator = ", ") {
  const std::size_t shown = std::min(items.size(), most);
  return fmt::format("{}{}", fmt::join(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(shown), separator),
                     shown < items.size() ? fmt::format(" and {} more", grouped(items.size() - shown)) : "");
}

/// Adds `start` and then the items, wrapped into lines.
void add_wrapped(Lines& lines, const std::string& start, const Lines& items) {
  constexpr std::size_t width = 116;
  lines.push_back(start);
  for (const std::string& item : items) {
    if (lines.back().size() + item.size() + 2 > width) {
      lines.emplace_back(" ");
    }
    lines.back() += " " + item + (&item != &items.back() ? "," : "");
  }
}

std::string fault_list(const Json& faults) {
  constexpr std::size_t most_listed = 10;
  std::string text;
  for (std::size_t index = 0; index < std::min(faults.size(), most_listed); ++index) {
    text += "    - " + as_yaml(faults[index]) + "\n";
  }
  return text + (faults.size() > most_listed ? fmt::format("    and {} more\n", faults.size() - most_listed) : "");
}

Lines path_names(const Json& paths) {
  constexpr std::size_t most_named = 3;
  Lines names;
  for (const Json& path : paths) {
    std::string& name = names.emplace_back(word(path["publisher"]));
    for (const char* part : {"queues", "consumers"}) {
      name += path[part].empty() ? "" : " -> " + some_of(path[part], most_named);
    }
  }
  return names;
}

bool has_fate(const Json& finding) { return finding["kind"] == "lost" || finding["kind"] == "failed"; }

std::string label_of(const Json& finding) {
  return (has_fate(finding) ? word(finding["kind"]) + ": " : "") + word(finding["cause"]);
}

Lines doubts_of(const Json& hunt) {
  if (hunt.contains("verdict")) {
    return hunt["verdict"]["doubts"];
  }
  const std::uint64_t undecided = hunt["tried"]["undecided"];
  return undecided > 0 ? Lines{grouped(undecided) + " were undecided"} : Lines{};
}

/// The numbers of the findings, from 0, that share each fix.
std::vector<std::vector<std::size_t>> fixes_of(const Json& findings) {
  std::vector<std::vector<std::size_t>> fixes;
  for (std::size_t index = 0; index < findings.size(); ++index) {
    fixes.resize(findings[index].value("fix", index + 1));
    fixes.back().push_back(index);
  }
  return fixes;
}

std::string headline_of(const Json& hunt) {
  const Json& tried = hunt["tried"];
  const Json& findings = hunt["findings"];
  const std::string schedules = so_many(tried["schedules"], "schedule");
  const std::string start = hunt["complete"] == true ? "" : "INTERRUPTED; ";
  if (!findings.empty()) {
    const Json& worst = findings.front();
    const std::size_t fixes = fixes_of(findings).size();
    return fmt::format("{}FAILED. {}{} in {} of {}. {}{}.", start, so_many(findings.size(), "distinct cause"),
                       fixes < findings.size() ? " with " + so_many(fixes, "fix", "es") : "",
                       grouped(tried["breached"]), schedules, findings.size() > 1 ? "The worst is " : "It is ",
                       worst["kind"] == "jam" && !word(worst["meaning"]).empty()
                           ? "that " + word(worst["meaning"])
                           : word(worst["cause"]) + (has_fate(worst) ? " (" + word(worst["kind"]) + ")" : ""));
  }
  if (const Lines doubts = doubts_of(hunt); !doubts.empty()) {
    return fmt::format("{}UNDECIDED after {}: {}.", start, schedules, doubts.front());
  }
  return fmt::format("{}no breach found in {}. That is no proof that there is none.", start, schedules);
}

/// Where the findings of one fix are. Empty for a system of one path.
std::string places_text(const Json& hunt, const std::vector<std::size_t>& fix) {
  constexpr std::size_t most_named = 3;
  if (!hunt.contains("coverage") || hunt["coverage"]["paths"] == 1) {
    return "";
  }
  std::set<std::string> seen;
  const auto gather = [&](const char* key) {
    Lines names;
    for (const std::size_t index : fix) {
      const Lines own = path_names(hunt["findings"][index][key]);
      std::copy_if(own.begin(), own.end(), std::back_inserter(names),
                   [&](const std::string& name) { return seen.insert(name).second; });
    }
    return names;
  };
  const Lines sure = gather("paths");
  const Lines alike = gather("alike_paths");
  return sure.empty()
             ? ""
             : fmt::format("  On {}: {}{}\n", so_many(sure.size(), "path"), some_of(sure, most_named, "; "),
                           alike.empty() ? "" : ". Likely on " + grouped(alike.size()) + " more, whose load differs");
}

std::string fix_text(const Json& hunt, const std::vector<std::size_t>& fix) {
  const Json& finding = hunt["findings"][fix.front()];
  const Json& check = finding["check"];
  std::string text =
      fmt::format("\n{}. {}, in {}\n", fix.front() + 1, label_of(finding), so_many(finding["schedules"], "schedule"));
  text += word(finding["meaning"]).empty() ? "" : "  " + word(finding["meaning"]) + "\n";
  text += places_text(hunt, fix);
  text += fmt::format("  {} {} and {}",
                      finding["shrunk"] == true ? "Shrunk to" : "Not shrunk:", so_many(finding["messages"], "message"),
                      finding["faults"].empty() ? "no fault" : so_many(finding["faults"].size(), "fault"));
  if (!word(check["path"]).empty() && finding["kind"] != "jam") {
    text += fmt::format("; {} is {}, expected {}", word(check["path"]), word(check["actual"]), word(check["expected"]));
  }
  text += "\n" + fault_list(finding["faults"]);
  text += word(finding["prevented_by"]).empty() ? "" : "  Prevented by: " + word(finding["prevented_by"]) + "\n";
  if (const Lines others = finding.value("likewise", Lines{}); !others.empty()) {
    text += "  Likewise: " + others.front() + (others.size() > 1 ? " (and elsewhere)\n" : "\n");
  }
  Lines followers;
  for (std::size_t place = 1; place < fix.size(); ++place) {
    const Json& other = hunt["findings"][fix[place]];
    followers.push_back(fmt::format("{}. {}", fix[place] + 1,
                                    other["kind"] == finding["kind"] ? word(other["cause"]) : label_of(other)));
  }
  constexpr std::size_t most_followers = 5;
  return text + (followers.empty() ? "" : "  That also prevents " + some_of(followers, most_followers) + "\n");
}

std::string findings_text(const Json& hunt) {
  constexpr std::size_t most_in_full = 3;
  const std::vector<std::vector<std::size_t>> fixes = fixes_of(hunt["findings"]);
  std::string text;
  Lines brief;
  for (const std::vector<std::size_t>& fix : fixes) {
    if (static_cast<std::size_t>(&fix - fixes.data()) < most_in_full) {
      text += fix_text(hunt, fix);
      continue;
    }
    const Json& finding = hunt["findings"][fix.front()];
    const Lines paths = path_names(finding.value("paths", Json::array()));
    brief.push_back(fmt::format("{}. {}{}{}: {}", fix.front() + 1, label_of(finding),
                                fix.size() > 1 ? fmt::format(" and {} more", fix.size() - 1) : "",
                                paths.size() > 1 ? ", on " + so_many(paths.size(), "path") : "",
                                word(finding[!word(finding["prevented_by"]).empty() ? "prevented_by" : "meaning"])));
  }
  return text + summary::section("More, which --json has in full", summary::shortened(brief));
}

void add_limit_lines(Lines& lines, const Json& limits) {
  for (const auto& [standing, start] : {std::pair{"reached", "Limits reached:"},
                                        {"out_of_reach", "Limits beyond the load, --max-downtime or --max-faults:"},
                                        {"untested", "Limits untested:"}}) {
    // The first queue with each setting, and whether there are others.
    std::map<std::string, std::pair<std::string, bool>> settings;
    for (const Json& limit : limits) {
      if (limit["standing"] == standing) {
        auto& [queue, has_others] = settings.try_emplace(limit["setting"], limit["queue"], false).first->second;
        has_others |= queue != limit["queue"] || (!queue.empty() && limit["paths"] > 1);
      }
    }
    Lines items;
    for (const auto& [setting, queues] : settings) {
      items.push_back(setting + (queues.first.empty() ? "" : " of '" + queues.first + "'") +
                      (queues.second ? " and others" : ""));
    }
    if (!items.empty()) {
      add_wrapped(lines, start, items);
    }
  }
}

Lines coverage_lines(const Json& coverage) {
  constexpr std::size_t most_named = 3;
  Lines lines;
  if (coverage.is_null()) {
    return lines;
  }
  const std::uint64_t junctions = coverage["kinds_of_junction"];
  lines.push_back(
      coverage["paths"] == 1
          ? "1 path from a publisher"
          : fmt::format("{} of {}, each kind by itself; {}the whole system", so_many(coverage["paths"], "path"),
                        so_many(coverage["kinds_of_path"], "kind"),
                        junctions > 0 ? so_many(junctions, "group") + " of paths that share something; " : ""));
  for (const auto& [key, start] : {std::pair{"untested_paths", "Untested: "}, {"idle_paths", "Without messages: "}}) {
    if (!coverage[key].empty()) {
      lines.push_back(start + some_of(path_names(coverage[key]), most_named, "; "));
    }
  }
  if (const Lines queues = coverage["queues_on_no_path"]; !queues.empty()) {
    lines.push_back("Not covered, as no publisher's messages go there: " + some_of(queues, most_named));
  }
  add_limit_lines(lines, coverage["limits"]);
  return lines;
}

Lines tried_lines(const Json& hunt) {
  const Json& tried = hunt["tried"];
  Lines lines{
      fmt::format("{} at seed {} against {}, with up to {} in a schedule", so_many(tried["messages"], "message"),
                  hunt["seed"].dump(), as_yaml(hunt["expect"]), so_many(tried["max_faults"], "fault")),
      fmt::format("{} passed, of which {} hit no message; {} breached; {} undecided", grouped(tried["passed"]),
                  grouped(tried["met_nothing"]), grouped(tried["breached"]), grouped(tried["undecided"]))};
  if (const std::uint64_t lightened = tried.value("lightened", std::uint64_t{0}); lightened > 0) {
    lines.back() += fmt::format("; {} made lighter, as their retries never stopped", grouped(lightened));
  }
  if (const Json& faults = tried["first_undecided"]; !faults.is_null()) {
    lines.push_back("The first undecided had " + (faults.empty() ? "no fault" : as_yaml(faults)));
  }
  std::map<std::string, Lines> by_longest;
  for (const auto& [kind, figures] : tried["kinds"].items()) {
    by_longest[figures["longest"]].push_back(kind);
  }
  for (const auto& [longest, kinds] : by_longest) {
    add_wrapped(lines, "For up to " + longest + ":", kinds);
  }
  if (!tried["not_tried"].empty()) {
    add_wrapped(lines, "Not tried:", tried["not_tried"]);
  }
  return lines;
}

Lines assumed_lines(const Json& hunt) {
  constexpr std::size_t most_lines = 5;
  if (!hunt.contains("assumed")) {
    return {};
  }
  // summary::assumed_lines takes a run's result, in which only the lengths of the lists matter.
  Json result{{"assumed", hunt["assumed"]}, {"faults", Json::array()}};
  for (const char* list : {"publishers", "consumers"}) {
    result[list] = std::vector<Json>(hunt["tried"][list].get<std::size_t>());
  }
  Lines lines = summary::assumed_lines(result);
  if (lines.size() > most_lines) {
    lines.resize(most_lines);
    lines.emplace_back("and more, which --json has");
  }
  return lines;
}

}  // namespace

std::string account_of(const Json& document) {
  const Json hunt = with_escaped_text(document);
  const Lines doubts = doubts_of(hunt);
  const bool tells_all_doubts = hunt["findings"].empty() && doubts.size() == 1;
  return printable(word(hunt["name"]) + ": " + with_reservation(headline_of(hunt), rests_on_in(hunt)) + "\n" +
                   findings_text(hunt) +
                   summary::section("Undecided", tells_all_doubts ? Lines{} : summary::shortened(doubts)) +
                   summary::section("Covered", coverage_lines(hunt.value("coverage", Json()))) +
                   summary::section("Tried", tried_lines(hunt)) + summary::section("Assumed", assumed_lines(hunt)) +
                   summary::section("Notes", summary::shortened(summary::lines_of(summary::fold(hunt["notes"])))));
}

}  // namespace brokersim::hunt
