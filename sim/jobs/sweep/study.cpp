#include "sim/jobs/sweep/study.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "sim/formats/output/format_version.hpp"
#include "sim/formats/output/text.hpp"
#include "sim/jobs/sweep/recommendation.hpp"
#include "sim/jobs/sweep/statistics.hpp"
#include "sim/results/rests_on.hpp"
#include "sim/results/summary_lines.hpp"
#include "sim/scenario/document.hpp"

namespace brokersim {
namespace {

/// `trials` are the runs that could have shown a count which stayed at 0.
Json describe_metric(std::vector<double> values, bool counts, std::size_t trials) {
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
    metric["upper_bound"] = trials > 0 ? Json(share_unseen_in(trials)) : Json();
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

void add_runs(Json& cell, const Study& study, std::size_t index, const CellStanding& standing) {
  Json runs{{"seed", Json::array()}, {"outcome", Json::array()}, {"passed", Json::array()}, {"status", Json::array()}};
  for (std::size_t run = 0; run < study.seeds; ++run) {
    const std::optional<Sample>& sample = study.samples_of(index)[run];
    const std::uint64_t seed = study.first_seed + run;
    if (has_result(sample)) {
      const bool has_passed = standing.runs[run] == Status::pass;
      runs["seed"].push_back(seed);
      runs["outcome"].push_back(sample->outcome);
      runs["passed"].push_back(has_passed);
      runs["status"].push_back(name_of(standing.runs[run]));
      cell["has_expect"] = sample->has_expect;
      tally(cell, "finished", 1);
      tally(cell, "passed", has_passed ? 1 : 0);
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
  }
  cell["by_seed"] = std::move(runs);
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json describe_problems(const CellStanding& standing) {
  Json problems = Json::array();
  for (const Problem& problem : standing.problems) {
    problems.push_back({{"kind", problem.kind},
                        {"text", problem.text},
                        {"meaning", text_or_null(problem.meaning)},
                        {"prevented_by", text_or_null(problem.prevented_by)},
                        {"runs", problem.runs},
                        {"seed", problem.seed}});
  }
  return problems;
}

Json describe_cell(const Study& study, std::size_t index, const CellStanding& standing) {
  Json cell{{"label", study.label_of(index)},
            {"values", Json::object()},
            {"status", name_of(standing.status)},
            {"problems", describe_problems(standing)},
            {"finished", 0},
            {"passed", 0},
            {"has_expect", false},
            {"meets_expect", standing.status <= Status::behind},
            {"escaped_a_fault", standing.escaped},
            {"error", nullptr},
            {"outcomes", Json::object()},
            {"failed_checks", Json::object()},
            {"lost_by_cause", Json::object()},
            {"metrics", Json::object()}};
  for (std::size_t axis = 0; axis < study.grid.axes().size(); ++axis) {
    cell["values"][study.grid.axes()[axis].name] = json_of(study.grid.value(index, axis));
  }
  add_runs(cell, study, index, standing);
  const std::size_t trials = std::min(standing.conclusive, study.repeats_one_run(index) ? 1 : study.seeds);
  for (std::size_t metric = 0; metric < study.metrics.names().size(); ++metric) {
    const std::string& name = study.metrics.names()[metric];
    const std::vector<double> values = study.column_of(index, metric);
    const bool counts = is_count(name);
    cell["metrics"][name] = describe_metric(values, counts, trials);
    Json& column = cell["by_seed"][name] = Json::array();
    for (const double value : values) {
      column.push_back(std::isnan(value) ? Json() : counts ? Json(std::llround(value)) : Json(value));
    }
  }
  return cell;
}

Json describe_recommendation(const Study& study, const Recommendation& recommendation, const Json& cells,
                             const std::vector<std::string>& assumptions) {
  const std::optional<std::size_t> cell = recommendation.cell;
  return {{"cell", cell ? Json(*cell) : Json()},
          {"choice", cell ? Json(name_of_cell(study, *cell)) : Json()},
          {"values", cell ? cells[*cell]["values"] : Json()},
          {"decided_by", text_or_null(recommendation.decided_by)},
          {"text", recommendation.text},
          {"caveats", recommendation.caveats},
          {"assumptions", assumptions}};
}

std::set<std::string> faults_of(const Study& study) {
  std::set<std::string> faults;
  for (const std::optional<Sample>& sample : study.samples) {
    if (sample) {
      std::ranges::transform(sample->contacts, std::inserter(faults, faults.end()), &Sample::Contact::fault);
    }
  }
  return faults;
}

std::vector<std::string> notes_of(const Study& study) {
  std::vector<std::string> notes;
  const auto note = [&](auto holds, const char* what) {
    const auto runs = static_cast<std::uint64_t>(
        std::ranges::count_if(study.samples, [&](const auto& sample) { return has_result(sample) && holds(*sample); }));
    if (runs > 0) {
      notes.push_back(fmt::format("In {} of {} runs {}", grouped(runs), grouped(study.samples.size()), what));
    }
  };
  note([](const Sample& run) { return run.outcome == "time_limit"; },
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

std::vector<double> Study::column_of(std::size_t cell, std::size_t metric) const {
  std::vector<double> values;
  for (const std::optional<Sample>& sample : samples_of(cell)) {
    if (has_result(sample)) {
      values.push_back(sample->values[metric]);
    }
  }
  return values;
}

std::string Study::label_of(std::size_t cell) const {
  std::vector<std::string> settings;
  settings.reserve(grid.axes().size());
  for (std::size_t axis = 0; axis < grid.axes().size(); ++axis) {
    settings.push_back(grid.axes()[axis].name + "=" + one_line(grid.value(cell, axis)));
  }
  return settings.empty() ? "as written" : fmt::format("{}", fmt::join(settings, ", "));
}

bool Study::repeats_one_run(std::size_t cell) const {
  const auto is_same = [](double one, double other) { return one == other || (std::isnan(one) && std::isnan(other)); };
  const std::optional<Sample>& first = samples_of(cell).front();
  return seeds > 1 && std::ranges::all_of(samples_of(cell), [&](const std::optional<Sample>& sample) {
           return has_result(sample) && std::ranges::equal(sample->values, first->values, is_same);
         });
}

Json describe(const Study& study) {
  Json axes = Json::array();
  for (const Axis& axis : study.grid.axes()) {
    Json& described = axes.emplace_back(Json{{"path", axis.name}});
    for (const DocumentNode& value : axis.values) {
      described["values"].push_back(json_of(value));
      described["labels"].push_back(one_line(value));
    }
  }
  const std::vector<CellStanding> standings = standings_of(study);
  Json cells = Json::array();
  for (std::size_t index = 0; index < study.grid.size(); ++index) {
    cells.push_back(describe_cell(study, index, standings[index]));
  }
  const auto& samples = study.samples;
  const Recommendation recommendation = recommend(study, standings);
  Json assumed = Json::object();
  std::vector<std::string> assumptions;
  std::vector<std::string> reservations;
  if (const auto cell = recommendation.closest) {
    const Json result = study.result_of(*cell);
    assumed = result["assumed"];
    assumptions = summary::assumed_lines(result);
    reservations = rests_on_in(result);
  }
  Json best;
  if (const auto cell = recommendation.cell) {
    best = {{"cell", *cell}, {"values", cells[*cell]["values"]}, {"tied_with", recommendation.tied_with}};
  }
  Json described{
      {"format_version", format_version},
      {"name", study.name},
      {"complete", std::all_of(samples.begin(), samples.end(), [](const auto& run) { return run.has_value(); })},
      {"first_seed", study.first_seed},
      {"seeds", study.seeds},
      {"vary", std::move(axes)},
      {"has_expect",
       std::any_of(samples.begin(), samples.end(), [](const auto& run) { return run && run->has_expect; })},
      {"objective", {{"metric", study.metrics.names()[study.objective.value_or(0)]}, {"minimize", study.minimizes}}},
      {"chosen_metrics", study.metrics.chosen()},
      {"best", std::move(best)},
      {"recommendation", describe_recommendation(study, recommendation, cells, assumptions)},
      {"faults", faults_of(study)},
      {"assumed", std::move(assumed)},
      {"notes", notes_of(study)},
      {"cells", std::move(cells)}};
  add_rests_on(described, reservations);
  return described;
}

}  // namespace brokersim
