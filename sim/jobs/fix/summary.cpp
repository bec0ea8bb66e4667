#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sim/formats/output/folding.hpp"
#include "sim/formats/output/text.hpp"
#include "sim/jobs/fix/fix.hpp"
#include "sim/jobs/fix/plan_text.hpp"
#include "sim/results/summary_lines.hpp"

namespace brokersim::fix {
namespace {

using summary::section;

/// What is to be applied is shown whole or not at all, since half of it would be taken for all.
constexpr std::size_t most_plan_lines = 40;

Lines folded(const Lines& lines) { return summary::shortened(summary::lines_of(summary::fold(lines))); }

std::string sentence_of(const std::string& text) { return text.ends_with('.') ? text : text + "."; }

std::string worst_of(const Json& standing) {
  const Json& problems = standing.at("problems");
  return sentence_of(problems.at(0).at("text")) +
         (problems.size() > 1 ? " " + counted(problems.size() - 1, "more problem") + " besides." : "");
}

std::uint64_t harm_in(const Json& figures) {
  return figures.value("lost", std::uint64_t{0}) + figures.value("failed", std::uint64_t{0});
}

bool parks(const Json& fix) {
  return std::ranges::any_of(fix.at("settings"), [](const Json& setting) { return setting.at("parks") == true; });
}

std::string proof_of(const Json& fix) {
  const Json& checked = fix.at("checked");
  const Json& figures = fix.at("after").at("figures");
  if (checked.at("by") == "audit") {
    const std::string level = checked.at("fail_on");
    return "the audit has no finding of " + level + " severity" + (level == "high" ? "" : " or worse");
  }
  return "it passes on " + counted(checked.at("seeds"), "seed") +
         (figures.contains("schedules") ? " and in a hunt of " + counted(figures.at("schedules"), "schedule") : "") +
         (harm_in(figures) > 0
              ? fmt::format(", but only since `expect` allows {} lost or failed", grouped(harm_in(figures)))
              : "");
}

std::string headline_of(const Json& fix) {
  if (fix.at("status") == "not_cured") {
    return "NOT CURED: " + worst_of(fix.at("after"));
  }
  if (fix.at("status") == "nothing_to_fix") {
    return "nothing to fix: " + proof_of(fix) + ".";
  }
  std::uint64_t parked = 0;
  for (const Json& count : fix.at("parked")) {
    parked += count.get<std::uint64_t>();
  }
  const std::string settings = counted(fix.at("settings").size(), "setting");
  const std::string parking = parked > 0 ? counted(parked, "more message") + (parked == 1 ? " is" : " are") +
                                               " parked in a queue without a consumer"
                                         : "";
  if (const Json& hopeless = fix.at("after").at("hopeless"); !hopeless.empty()) {
    return fmt::format("cured only by parking, as {}. With {}, nothing is lost{}.",
                       hopeless.at(0).at("text").get<std::string>(), settings, parked > 0 ? ", and " + parking : "");
  }
  if (parked > 0 || parks(fix)) {
    return fmt::format("cured, but {}. With {}, {}.",
                       parked > 0 ? parking : "some messages would be parked in a queue without a consumer", settings,
                       proof_of(fix));
  }
  return fmt::format("cured. With {}, {}.", settings, proof_of(fix));
}

Lines problem_lines(const Json& standing, bool with_advice) {
  Lines texts;
  std::map<std::string, std::string> advice;
  for (const Json& problem : standing.at("problems")) {
    advice[texts.emplace_back(problem.at("text"))] = problem.at("advice");
  }
  Lines lines;
  for (const summary::Fold& fold : summary::fold(texts)) {
    const std::string& help = advice[fold.members.front()];
    lines.push_back(fold.line + (with_advice && !help.empty() ? "\n    Advice: " + help : ""));
  }
  return summary::shortened(lines);
}

Lines setting_lines(const Json& settings) {
  Lines lines;
  for (const Json& setting : settings) {
    lines.push_back(setting.at("text").get<std::string>() + (setting.at("parks") == true ? "  [parks]" : "") +
                    (setting.at("needs_new_queue") == true ? "  [needs a migration]" : ""));
  }
  return lines.size() > summary::most_rows ? folded(lines) : lines;
}

Lines parking_lines(const Json& fix) {
  Lines lines;
  for (const auto& [queue, count] : fix.at("parked").items()) {
    lines.push_back(fmt::format("{} in '{}'", counted(count, "more message"), queue));
  }
  lines = folded(lines);
  if (!lines.empty() || parks(fix)) {
    lines.emplace_back("A parked message is kept, and is not processed. Watch those queues, and give them a reader.");
  }
  if (parks(fix) && fix.at("checked").at("by") == "audit") {
    lines.emplace_back("An export cannot show whether a handler would have finished them. A scenario can.");
  }
  return lines;
}

std::string price_of(const Json& fix) {
  static const std::vector<std::pair<const char*, const char*>> labels{{"high", "high findings"},
                                                                       {"medium", "medium findings"},
                                                                       {"low", "low findings"},
                                                                       {"processed", "processed"},
                                                                       {"lost", "lost"},
                                                                       {"failed", "failed"},
                                                                       {"stuck", "stuck"},
                                                                       {"parked", "parked"},
                                                                       {"moving", "still in progress"},
                                                                       {"duplicates", "duplicates"},
                                                                       {"throughput", "published/s"},
                                                                       {"consumer_throughput", "processed/s"},
                                                                       {"latency_p50_ms", "latency p50, ms"},
                                                                       {"latency_p99_ms", "latency p99, ms"},
                                                                       {"breached", "schedules that break it"}};
  const Json& before = fix.at("before").at("figures");
  const Json& after = fix.at("after").at("figures");
  summary::Rows rows{{"", "before", "after"}};
  for (const auto& [key, label] : labels) {
    const Json was = before.value(key, Json());
    const Json now = after.value(key, Json());
    const bool is_idle = was == 0 && now == 0 && std::set<std::string>{"stuck", "parked", "moving"}.contains(key);
    if (!is_idle && !(was.is_null() && now.is_null())) {
      const auto text = [](const Json& value) {
        return value.is_number_integer() ? summary::count(value) : summary::number(value);
      };
      rows.push_back({label, text(was), text(now)});
    }
  }
  return "\n" + table(rows);
}

std::string plan_of(const Json& description, bool has_plan_files) {
  const auto part = [&](const std::string& title, const Lines& lines, const char* file, const std::string& size) {
    if (lines.empty() || lines.size() <= most_plan_lines) {
      return section(title, lines);
    }
    Lines digest{
        fmt::format("{}: {} {}", size, has_plan_files ? "see the plan's" : "--plan DIRECTORY writes them to", file)};
    Lines warnings;
    std::ranges::copy_if(lines, std::back_inserter(warnings),
                         [](const std::string& line) { return line.starts_with("# WARNING"); });
    std::ranges::move(folded(warnings), std::back_inserter(digest));
    return section(title, digest);
  };
  const auto& [apply, undo, changed, migration, clients] = plan_file_names;
  const std::string commands = counted(description.at("commands").size(), "command");
  return part("To apply on the broker, in this order", apply_lines(description), apply, commands) +
         part("To undo that", undo_lines(description), undo, commands) +
         part("What no command can change, with the steps of its migration", migration_lines(description), migration,
              counted(description.at("migrations").size(), "migration")) +
         part("To change in the clients", client_lines(description), clients,
              counted(description.at("clients").size(), "client"));
}

}  // namespace

std::string summarize(const Json& description, bool has_plan_files) {
  const Json fix = with_escaped_text(description);
  Lines notes = fix.at("notes");
  if (fix.at("checked").at("by") == "run") {
    notes.emplace_back("Only the scenario's own faults were tried, at their own times. --hunt tries others.");
  }
  std::string text = fmt::format("{}: {}\n", fix.at("name").get<std::string>(), headline_of(fix));
  text += section("Still wrong", problem_lines(fix.at("after"), true));
  if (!fix.at("settings").empty()) {
    text += section("Wrong before", problem_lines(fix.at("before"), false)) +
            section("Settings", setting_lines(fix.at("settings"))) +
            section(fix.at("status") == "cured" ? "Tried and not needed" : "Tried without a gain",
                    setting_lines(fix.at("dropped"))) +
            section("Parking", parking_lines(fix)) + price_of(fix) + plan_of(description, has_plan_files) +
            section("To change elsewhere", summary::shortened(fix.at("other_settings")));
  }
  return text + section("Assumed", summary::shortened(fix.at("assumptions"))) +
         section("Notes", summary::shortened(notes));
}

}  // namespace brokersim::fix
