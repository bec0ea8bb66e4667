#include "sim/sweep/study.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <span>

#include "sim/analysis/result.hpp"
#include "sim/output/document.hpp"
#include "sim/output/format_version.hpp"
#include "sim/output/text.hpp"
#include "sim/sweep/statistics.hpp"

namespace brokersim {
namespace {

bool has_result(const std::optional<Sample>& sample) { return sample && sample->error.empty(); }

std::span<const std::optional<Sample>> samples_of(const Study& study, std::size_t cell) {
  return std::span(study.samples).subspan(cell * study.seeds, study.seeds);
}

std::vector<double> column_of(const Study& study, std::size_t cell, std::size_t metric) {
  std::vector<double> values;
  for (const std::optional<Sample>& sample : samples_of(study, cell)) {
    if (has_result(sample)) {
      values.push_back(sample->values[metric]);
    }
  }
  return values;
}

Json describe_metric(std::vector<double> values, bool counts) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  Json metric{{"mean", nullptr}, {"low", nullptr}, {"high", nullptr},      {"upper_bound", nullptr},
              {"min", nullptr},  {"max", nullptr}, {"runs", values.size()}};
  if (values.empty()) {
    return metric;
  }
  const Estimate estimate = estimate_mean(values);
  const auto [least, most] = std::minmax_element(values.begin(), values.end());
  metric.update({{"mean", estimate.mean}, {"min", *least}, {"max", *most}});
  if (counts && *most == 0) {
    metric["upper_bound"] = share_unseen_in(values.size());
  } else if (estimate.margin) {
    // No figure of a result is negative.
    metric.update(
        {{"low", std::max(0.0, estimate.mean - *estimate.margin)}, {"high", estimate.mean + *estimate.margin}});
  }
  return metric;
}

void tally(Json& counts, const std::string& key, std::uint64_t more) {
  counts[key] = counts.value(key, std::uint64_t{0}) + more;
}

void add_runs(Json& cell, const Study& study, std::size_t index) {
  Json runs{{"seed", Json::array()}, {"outcome", Json::array()}, {"passed", Json::array()}};
  std::uint64_t seed = study.first_seed;
  for (const std::optional<Sample>& sample : samples_of(study, index)) {
    if (has_result(sample)) {
      runs["seed"].push_back(seed);
      runs["outcome"].push_back(sample->outcome);
      runs["passed"].push_back(sample->failed_checks.empty());
      tally(cell, "finished", 1);
      tally(cell, "passed", sample->failed_checks.empty() ? 1 : 0);
      tally(cell, "escaped_a_fault", sample->escaped_a_fault ? 1 : 0);
      tally(cell["outcomes"], sample->outcome, 1);
      for (const std::string& check : sample->failed_checks) {
        tally(cell["failed_checks"], check, 1);
      }
      for (const auto& [cause, count] : sample->lost_by_cause) {
        tally(cell["lost_by_cause"], cause, count);
      }
    } else if (sample && cell["error"].is_null()) {
      cell["error"] = {{"message", sample->error}, {"seed", seed}, {"internal", sample->is_internal_error}};
    }
    ++seed;
  }
  cell["by_seed"] = std::move(runs);
}

Json describe_cell(const Study& study, std::size_t index) {
  Json cell{{"label", ""},
            {"values", Json::object()},
            {"finished", 0},
            {"passed", 0},
            {"meets_expect", false},
            {"escaped_a_fault", 0},
            {"error", nullptr},
            {"outcomes", Json::object()},
            {"failed_checks", Json::object()},
            {"lost_by_cause", Json::object()},
            {"metrics", Json::object()}};
  std::vector<std::string> settings;
  for (std::size_t axis = 0; axis < study.grid.axes().size(); ++axis) {
    const std::string& name = study.grid.axes()[axis].name;
    cell["values"][name] = json_of(study.grid.value(index, axis));
    settings.push_back(name + "=" + one_line(study.grid.value(index, axis)));
  }
  cell["label"] = settings.empty() ? "as written" : fmt::format("{}", fmt::join(settings, ", "));
  add_runs(cell, study, index);
  cell["meets_expect"] = cell["passed"] == study.seeds;
  for (std::size_t metric = 0; metric < study.metrics.names().size(); ++metric) {
    const std::string& name = study.metrics.names()[metric];
    const std::vector<double> values = column_of(study, index, metric);
    const bool counts = is_count(name);
    cell["metrics"][name] = describe_metric(values, counts);
    Json& column = cell["by_seed"][name] = Json::array();
    for (const double value : values) {
      column.push_back(std::isnan(value) ? Json() : counts ? Json(std::llround(value)) : Json(value));
    }
  }
  return cell;
}

/// The cells have the same seeds, so the differences seed by seed say more than two intervals would.
bool cannot_be_told_apart(const Study& study, std::size_t one, std::size_t other) {
  std::vector<double> differences = column_of(study, one, study.objective);
  const std::vector<double> others = column_of(study, other, study.objective);
  std::transform(differences.begin(), differences.end(), others.begin(), differences.begin(), std::minus());
  const Estimate difference = estimate_mean(differences);
  return !difference.margin || std::abs(difference.mean) <= *difference.margin;
}

Json describe_best(const Study& study, const Json& cells) {
  std::vector<std::pair<double, std::size_t>> ranked;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    const Json& metric = cells[index]["metrics"][study.metrics.names()[study.objective]];
    if (cells[index]["meets_expect"] == true && metric["runs"] == study.seeds) {
      ranked.emplace_back(metric["mean"].get<double>() * (study.minimizes ? 1 : -1), index);
    }
  }
  if (ranked.empty()) {
    return nullptr;
  }
  std::sort(ranked.begin(), ranked.end());
  const std::size_t best = ranked.front().second;
  Json rivals = Json::array();
  for (const auto& [score, index] : ranked) {
    if (index != best && cannot_be_told_apart(study, best, index)) {
      rivals.push_back(index);
    }
  }
  return {{"cell", best}, {"values", cells[best]["values"]}, {"tied_with", std::move(rivals)}};
}

std::vector<std::string> caveats_of(const Study& study) {
  const auto runs_where = [&](auto holds) {
    return static_cast<std::uint64_t>(
        std::count_if(study.samples.begin(), study.samples.end(),
                      [&](const auto& sample) { return has_result(sample) && holds(*sample); }));
  };
  std::vector<std::string> notes;
  const auto note = [&](std::uint64_t runs, const char* what) {
    if (runs > 0) {
      notes.push_back(fmt::format("In {} of {} runs {}", grouped(runs), grouped(study.samples.size()), what));
    }
  };
  note(runs_where([](const Sample& run) { return !run.has_faults; }),
       "there were no faults, so safety under faults was not tested. `hunt` tests it.");
  note(runs_where([](const Sample& run) { return run.escaped_a_fault; }),
       "a fault never fired or met nothing. A fast cell may have finished before it.");
  note(runs_where([](const Sample& run) { return run.outcome == "time_limit"; }),
       "the duration ran out, and what was still pending then has no fate yet.");
  notes.insert(notes.end(), study.notes.begin(), study.notes.end());
  return notes;
}

}  // namespace

void Study::reserve() {
  if (seeds == 0 || seeds > most_runs || seeds * grid.size() > most_runs) {
    throw InputError(fmt::format("cells times seeds must be from 1 to {}, not {} times {}", grouped(most_runs),
                                 grouped(grid.size()), grouped(seeds)));
  }
  samples.resize(grid.size() * seeds);
}

Json describe(const Study& study) {
  Json axes = Json::array();
  for (const Axis& axis : study.grid.axes()) {
    Json& described = axes.emplace_back(Json{{"path", axis.name}});
    for (const Node& value : axis.values) {
      described["values"].push_back(json_of(value));
      described["labels"].push_back(one_line(value));
    }
  }
  Json cells = Json::array();
  for (std::size_t index = 0; index < study.grid.size(); ++index) {
    cells.push_back(describe_cell(study, index));
  }
  const auto& samples = study.samples;
  Json best = describe_best(study, cells);
  return {{"format_version", format_version},
          {"name", study.name},
          {"complete", std::all_of(samples.begin(), samples.end(), [](const auto& run) { return run.has_value(); })},
          {"first_seed", study.first_seed},
          {"seeds", study.seeds},
          {"vary", std::move(axes)},
          {"has_expect",
           std::any_of(samples.begin(), samples.end(), [](const auto& run) { return run && run->has_expect; })},
          {"objective", {{"metric", study.metrics.names()[study.objective]}, {"minimize", study.minimizes}}},
          {"chosen_metrics", study.metrics.chosen()},
          {"best", std::move(best)},
          {"notes", caveats_of(study)},
          {"cells", std::move(cells)}};
}

}  // namespace brokersim
