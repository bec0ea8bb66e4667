#include "sim/jobs/sweep/tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "sim/formats/output/csv_cell.hpp"
#include "sim/formats/output/format_version.hpp"
#include "sim/formats/output/text.hpp"
#include "sim/jobs/sweep/statistics.hpp"

namespace brokersim {
namespace {

std::string with_interval(const Json& metric) {
  if (metric["mean"].is_null()) {
    return "-";
  }
  if (const Json& bound = metric["upper_bound"]; !bound.is_null()) {
    // The bound from a single run says next to nothing, so it is not shown.
    return bound > share_unseen_in(2) ? "0" : fmt::format("0 (<{}%)", rounded(100 * bound.get<double>()));
  }
  const double mean = metric["mean"];
  if (metric["high"].is_null()) {
    return rounded(mean);
  }
  constexpr double unseen_share = 1e-4;
  const double margin = metric["high"].get<double>() - mean;
  return rounded(mean) + " ± " + rounded(margin < unseen_share * mean ? 0 : margin);
}

std::vector<std::string> shown_metrics(const Json& sweep) {
  const Json& cells = sweep["cells"];
  std::vector<std::string> names{"throughput"};
  const bool counts_from_due = cells[0]["metrics"].contains("publish_p99_ms");
  const auto differs_from_end_to_end = [](const Json& cell) {
    constexpr double most_of_it = 0.8;
    const Json whole = cell["metrics"].value(Json::json_pointer("/end_to_end_throughput/mean"), Json());
    return whole.is_number() && whole < most_of_it * cell["metrics"]["throughput"]["mean"].get<double>();
  };
  if (std::any_of(cells.begin(), cells.end(), differs_from_end_to_end)) {
    names.emplace_back("end_to_end_throughput");
  }
  for (const std::string name : {counts_from_due ? "publish_p99_ms" : "confirm_p99_ms", "latency_p99_ms", "lost",
                                 "failed", "stuck", "unmodelled", "pending", "duplicates"}) {
    if (name == "lost" ||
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

Contender contender_of(const Json& sweep, const Json& cell) {
  const Json& metrics = cell["metrics"];
  const auto figure = [](const Json& value) { return value.is_number() ? value.get<double>() : 0; };
  Contender contender{.label = cell["label"],
                      .lost = figure(metrics["lost"]["max"]),
                      .score = figure(metrics[sweep["objective"]["metric"].get<std::string>()]["mean"]) *
                               (sweep["objective"]["minimize"] == true ? -1 : 1)};
  if (cell.contains("status")) {
    contender.take_standing(cell);
  } else if (!cell["error"].is_null()) {
    contender.add_stored(Status::error, cell["error"]["message"]);
  } else if (cell["passed"] != cell["finished"]) {
    std::vector<std::string> tallies;
    for (const char* counts : {"failed_checks", "lost_by_cause"}) {
      for (const auto& item : cell[counts].items()) {
        tallies.push_back(fmt::format("{} ({})", item.key(), grouped(item.value())));
      }
    }
    contender.add_stored(Status::fail, fmt::format("its runs failed on {}", fmt::join(tallies, ", ")));
  } else if (cell["finished"] != sweep["seeds"]) {
    contender.add_stored(Status::unfinished, "it did not run");
  }
  return contender;
}

/// A number is not escaped, so that a negative number stays a number.
std::string csv_value(const Json& value, const std::string& label) {
  return value.is_number() ? label : csv_cell(label);
}

}  // namespace

Findings sweep_findings(const Json& sweep, const std::string& noun) {
  const Json& cells = sweep["cells"];
  const std::uint64_t seeds = sweep["seeds"];
  std::vector<Contender> contenders;
  for (const Json& cell : cells) {
    Contender& contender = contenders.emplace_back(contender_of(sweep, cell));
    if (noun != "cells") {
      contender.label = "'" + cell["values"].front().get<std::string>() + "'";
    }
  }
  std::optional<std::size_t> best;
  if (!sweep["best"].is_null()) {
    best = sweep["best"]["cell"].get<std::size_t>();
  }
  Findings findings = findings_of(sweep, contenders, best, noun, seeds);
  if (sweep["complete"] == false) {
    findings.news = "INTERRUPTED, with these runs finished; " + findings.news;
  }

  const std::vector<std::string> metrics = shown_metrics(sweep);
  std::vector<std::string>& header = findings.rows.emplace_back(paths_of(sweep));
  findings.label_columns = header.size();
  header.insert(header.end(), metrics.begin(), metrics.end());
  header.insert(header.end(), {"passed", "verdict"});
  for (std::size_t index = 0; index < cells.size(); ++index) {
    const Json& cell = cells[index];
    std::vector<std::string>& row = findings.rows.emplace_back(labels_of(sweep, index));
    for (const std::string& name : metrics) {
      row.push_back(with_interval(cell["metrics"][name]));
    }
    row.push_back(cell["finished"] == 0 ? "-" : cell["passed"].dump() + "/" + cell["finished"].dump());
    row.push_back(findings.verdicts[index]);
  }
  const std::string first_seed = sweep["first_seed"].dump();
  findings.legend = seeds == 1 ? fmt::format("Seed {} alone, which gives no intervals.", first_seed)
                               : fmt::format(
                                     "Means of {} seeds from {}, with 95% intervals. 0 (<x%): in no run, and with 95% "
                                     "confidence in under x% of runs.",
                                     grouped(seeds), first_seed);
  findings.notes = sweep["notes"].get<std::vector<std::string>>();
  return findings;
}

std::string summarize_sweep(const Json& sweep) { return text_of(sweep_findings(with_escaped_text(sweep))); }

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
