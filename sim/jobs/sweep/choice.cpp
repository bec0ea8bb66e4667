#include "sim/jobs/sweep/choice.hpp"

#include <algorithm>
#include <cmath>

#include "sim/jobs/sweep/statistics.hpp"

namespace brokersim {
namespace {

std::size_t place_of(const Study& study, const std::string& metric) {
  const std::vector<std::string>& names = study.metrics.names();
  return static_cast<std::size_t>(std::ranges::find(names, metric) - names.begin());
}

// The publishers' throughput alone would favour a cell that only fills its queues faster. And under a load with a
// rate, all cells that keep up are equally fast, so that latency must decide and not noise.
std::vector<Criterion> criteria_of(const Study& study) {
  // The typical error of the timing model.
  constexpr double like_timing = 0.05;
  constexpr double like_count = 0.1;
  std::vector<Criterion> criteria;
  if (study.objective) {
    criteria.push_back({*study.objective, study.minimizes});
  }
  for (const char* speed : {"end_to_end_throughput", "throughput"}) {
    criteria.push_back({place_of(study, speed), false, like_timing});
  }
  for (const char* latency : {"latency_p99_ms", "latency_p50_ms", "publish_p99_ms"}) {
    criteria.push_back({place_of(study, latency), true, like_timing});
  }
  criteria.push_back({place_of(study, "duplicates"), true, like_count});
  return criteria;
}

/// The cells have the same seeds, so the differences seed by seed say more than two intervals would.
bool cannot_be_told_apart(const Study& study, std::size_t metric, std::size_t one, std::size_t other) {
  std::vector<double> differences = study.column_of(one, metric);
  std::ranges::transform(differences, study.column_of(other, metric), differences.begin(), std::minus());
  const Estimate difference = estimate_mean(differences);
  return std::abs(difference.mean) <= difference.margin.value_or(0);
}

/// Keeps only the cells that are as good as the best. Keeps all if any cell lacks the figure.
void narrow(const Study& study, const Criterion& criterion, std::vector<std::size_t>& cells) {
  const auto score_of = [&](std::size_t cell) {
    return mean_of(study, cell, criterion.metric) * (criterion.minimizes ? -1 : 1);
  };
  if (std::ranges::none_of(cells, [&](std::size_t cell) { return std::isnan(score_of(cell)); })) {
    const double best = score_of(*std::ranges::max_element(cells, {}, score_of));
    std::erase_if(cells,
                  [&](std::size_t cell) { return score_of(cell) < best - criterion.tolerance * std::abs(best); });
  }
}

}  // namespace

double mean_of(const Study& study, std::size_t cell, std::size_t metric) {
  const std::vector<double> values = study.column_of(cell, metric);
  return values.empty() ? std::nan("") : estimate_mean(values).mean;
}

double mean_of(const Study& study, std::size_t cell, const std::string& metric) {
  return mean_of(study, cell, place_of(study, metric));
}

std::optional<Choice> choose(const Study& study, std::vector<std::size_t> cells) {
  std::erase_if(
      cells, [&](std::size_t cell) { return study.objective && std::isnan(mean_of(study, cell, *study.objective)); });
  if (cells.empty()) {
    return std::nullopt;
  }
  Choice choice;
  const std::vector<std::size_t> all = cells;
  std::vector<std::size_t> rivals = cells;
  for (const Criterion& criterion : criteria_of(study)) {
    std::vector<std::size_t> before = cells;
    narrow(study, criterion, cells);
    if (cells.size() < before.size()) {
      choice.decided_by = criterion;
      rivals = std::move(before);
    }
  }
  std::vector<std::size_t> winners = cells;
  if (const auto& last = choice.decided_by) {
    narrow(study, {last->metric, last->minimizes}, winners);
  }
  choice.cell = winners.front();
  for (const std::size_t rival : study.objective ? all : rivals) {
    const std::size_t metric = study.objective.value_or(choice.decided_by.value_or(Criterion{}).metric);
    if (rival != choice.cell &&
        (std::ranges::binary_search(cells, rival) || cannot_be_told_apart(study, metric, choice.cell, rival))) {
      choice.tied_with.push_back(rival);
    }
  }
  return choice;
}

}  // namespace brokersim
