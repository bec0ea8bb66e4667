#include "sim/sweep/tables.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "sim/output/csv_cell.hpp"
#include "sim/output/format_version.hpp"
#include "sim/output/text.hpp"
#include "sim/sweep/comparison_text.hpp"

namespace brokersim {
namespace {

std::string with_interval(const Json& metric) {
  if (metric["mean"].is_null()) {
    return "-";
  }
  if (const Json& bound = metric["upper_bound"]; !bound.is_null()) {
    return fmt::format("0 (<{}%)", rounded(100 * bound.get<double>()));
  }
  const double mean = metric["mean"];
  return rounded(mean) + (metric["high"].is_null() ? "" : " ± " + rounded(metric["high"].get<double>() - mean));
}

std::vector<std::string> shown_metrics(const Json& sweep) {
  const Json& cells = sweep["cells"];
  std::vector<std::string> names{"throughput"};
  for (const std::string name :
       {"confirm_p99_ms", "latency_p99_ms", "lost", "failed", "stuck", "unmodelled", "pending", "duplicates"}) {
    if (name == "lost" || name == "duplicates" ||
        std::any_of(cells.begin(), cells.end(), [&](const Json& cell) { return cell["metrics"][name]["max"] > 0; })) {
      names.push_back(name);
    }
  }
  for (const Json& name : sweep["chosen_metrics"]) {
    if (std::find(names.begin(), names.end(), name.get<std::string>()) == names.end()) {
      names.push_back(name);
    }
  }
  return names;
}

/// The label of the value of each axis.
std::vector<std::string> labels_of(const Json& sweep, std::size_t cell) {
  const Json& axes = sweep["vary"];
  std::vector<std::string> labels(axes.size());
  for (std::size_t axis = axes.size(); axis-- > 0; cell /= axes[axis]["labels"].size()) {
    labels[axis] = axes[axis]["labels"][cell % axes[axis]["labels"].size()];
  }
  return labels;
}

std::vector<std::string> paths_of(const Json& sweep) {
  std::vector<std::string> paths;
  for (const Json& axis : sweep["vary"]) {
    paths.push_back(axis["path"]);
  }
  return paths;
}

std::vector<std::vector<std::string>> rows_of(const Json& sweep) {
  const std::vector<std::string> metrics = shown_metrics(sweep);
  std::vector<std::vector<std::string>> rows{paths_of(sweep)};
  rows[0].insert(rows[0].end(), metrics.begin(), metrics.end());
  rows[0].insert(rows[0].end(), {sweep["has_expect"] == true ? "met expect" : "unharmed", ""});
  for (std::size_t index = 0; index < sweep["cells"].size(); ++index) {
    const Json& cell = sweep["cells"][index];
    std::vector<std::string>& row = rows.emplace_back(labels_of(sweep, index));
    for (const std::string& name : metrics) {
      row.push_back(with_interval(cell["metrics"][name]));
    }
    row.push_back(cell["finished"] == 0 ? "-" : cell["passed"].dump() + "/" + cell["finished"].dump());
    row.emplace_back(!cell["error"].is_null()                                     ? "ERROR"
                     : cell["finished"] != sweep["seeds"]                         ? "unfinished"
                     : !sweep["best"].is_null() && sweep["best"]["cell"] == index ? "best"
                                                                                  : "");
  }
  return rows;
}

std::vector<std::string> verdict_lines(const Json& sweep) {
  const std::string test = sweep["has_expect"] == true ? "met `expect`" : "had nothing lost, failed or stuck";
  const std::string metric = sweep["objective"]["metric"];
  const Json& cells = sweep["cells"];
  std::vector<std::string> lines;
  if (sweep["complete"] == false) {
    lines.emplace_back("INTERRUPTED. These are the runs that had finished.");
  }
  if (sweep["best"].is_null()) {
    const bool lacks_figure =
        std::any_of(cells.begin(), cells.end(), [](const Json& cell) { return cell["meets_expect"] == true; });
    lines.push_back(fmt::format("No cell {}{} on every seed.", test, lacks_figure ? " and had a " + metric : ""));
    return lines;
  }
  const Json& best = cells[sweep["best"]["cell"].get<std::size_t>()];
  lines.push_back(fmt::format("Best: {}. It has the {} {}, {}, of the cells that {} on every seed.",
                              best["label"].get<std::string>(),
                              sweep["objective"]["minimize"] == true ? "lowest" : "highest", metric,
                              with_interval(best["metrics"][metric]), test));
  if (const Json& rivals = sweep["best"]["tied_with"]; !rivals.empty()) {
    lines.push_back(fmt::format("These seeds cannot tell it from {}{}.",
                                cells[rivals[0].get<std::size_t>()]["label"].get<std::string>(),
                                rivals.size() > 1 ? fmt::format(", or from {} more", rivals.size() - 1) : ""));
  }
  const auto is_constant = [](const Json& figure) { return figure["min"] == figure["max"]; };
  if (sweep["seeds"] > 1 && std::all_of(best["metrics"].begin(), best["metrics"].end(), is_constant)) {
    lines.emplace_back(
        "The seeds changed nothing in it, so its runs are one test repeated. Give a fault a random time, such as `at: "
        "{uniform: [1s, 9s]}`, or try `hunt`.");
  }
  if (best["escaped_a_fault"] != 0) {
    lines.push_back(fmt::format("In {} of its runs a fault never fired or met nothing, so it was not fully tested.",
                                best["escaped_a_fault"].dump()));
  }
  return lines;
}

std::string tallies(const Json& counts) {
  std::vector<std::string> parts;
  for (const auto& item : counts.items()) {
    parts.push_back(fmt::format("{} ({})", item.key(), grouped(item.value())));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string trouble_of(const Json& cell) {
  if (const Json& error = cell["error"]; !error.is_null()) {
    return (error["internal"] == true ? "error at seed " + error["seed"].dump() + ": " : "") +
           error["message"].get<std::string>();
  }
  const Json& runs = cell["by_seed"];
  const auto first = std::find(runs["passed"].begin(), runs["passed"].end(), false);
  if (first == runs["passed"].end()) {
    return "";
  }
  return fmt::format("first at seed {}; runs that broke {}{}",
                     runs["seed"][static_cast<std::size_t>(first - runs["passed"].begin())].dump(),
                     tallies(cell["failed_checks"]),
                     cell["lost_by_cause"].empty() ? "" : "; messages lost to " + tallies(cell["lost_by_cause"]));
}

std::string paragraph(const std::string& title, const std::vector<std::string>& lines) {
  const std::string indent = title.empty() ? "" : "  ";
  return lines.empty()
             ? ""
             : fmt::format("\n{}{}{}\n", title.empty() ? "" : title + "\n", indent, fmt::join(lines, "\n" + indent));
}

/// A negative number stays a number.
std::string csv_value(const Json& value, const std::string& label) {
  return value.is_number() ? label : csv_cell(label);
}

}  // namespace

SweepText sweep_text(const Json& sweep) {
  const std::size_t cells = sweep["cells"].size();
  const std::uint64_t seeds = sweep["seeds"];
  SweepText text{fmt::format("{} cell{}, {} seed{} from {}", grouped(cells), cells == 1 ? "" : "s", grouped(seeds),
                             seeds == 1 ? "" : "s", sweep["first_seed"].dump()),
                 verdict_lines(sweep),
                 rows_of(sweep),
                 {seeds == 1 ? "One seed gives no intervals." : "Means for a run, with 95% intervals.",
                  "0 (<x%): seen in no run; with 95% confidence, fewer than x% of runs would show any."}};
  for (const Json& cell : sweep["cells"]) {
    if (const std::string trouble = trouble_of(cell); !trouble.empty()) {
      text.troubles.push_back(cell["label"].get<std::string>() + ": " + trouble);
    }
  }
  return text;
}

std::string summarize_sweep(const Json& document) {
  const Json sweep = with_escaped_text(document);
  const SweepText text = sweep_text(sweep);
  return printable(
      fmt::format("{}: {}\n{}\n\n", sweep["name"].get<std::string>(), text.heading, fmt::join(text.verdict, "\n")) +
      table(text.rows, sweep["vary"].size()) + paragraph("", text.legend) +
      paragraph("What went wrong", text.troubles) + paragraph("Notes", sweep["notes"]));
}

std::string summarize_seeded(const Json& document) {
  const Json comparison = with_escaped_text(document);
  if (!comparison.contains("over_seeds")) {
    return summarize_comparison(comparison);
  }
  return summarize_sweep(comparison["over_seeds"]) + "\nThe first seed alone\n\n" + summarize_comparison(comparison);
}

std::string sweep_csv(const Json& sweep) {
  const std::vector<std::string> paths = paths_of(sweep);
  std::string text;
  for (const std::string& path : paths) {
    text += csv_cell(path) + ",";
  }
  text += "metric,mean,low,high,upper_bound,min,max,runs,meets_expect,best,error,format_version\n";
  for (std::size_t index = 0; index < sweep["cells"].size(); ++index) {
    const Json& cell = sweep["cells"][index];
    const std::vector<std::string> labels = labels_of(sweep, index);
    std::string start;
    for (std::size_t axis = 0; axis < paths.size(); ++axis) {
      start += csv_value(cell["values"][paths[axis]], labels[axis]) + ",";
    }
    const std::string end = fmt::format(
        "{},{},{},{}\n", cell["meets_expect"].dump(), !sweep["best"].is_null() && sweep["best"]["cell"] == index,
        cell["error"].is_null() ? "" : csv_cell(cell["error"]["message"]), format_version);
    for (const auto& metric : cell["metrics"].items()) {
      text += start + csv_cell(metric.key()) + ",";
      for (const Json& figure : metric.value()) {
        text += (figure.is_null() ? "" : figure.dump()) + ",";
      }
      text += end;
    }
  }
  return text;
}

}  // namespace brokersim
