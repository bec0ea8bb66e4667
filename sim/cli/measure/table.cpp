#include "sim/cli/measure/table.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace brokersim::measure {
namespace {

struct Spread {
  Json median;
  Json min;
  Json max;
};

Spread spread_of(const std::vector<Trial>& trials, double Trial::*figure, int decimals) {
  std::vector<double> values;
  values.reserve(trials.size());
  for (const Trial& trial : trials) {
    values.push_back(trial.*figure);
  }
  std::sort(values.begin(), values.end());
  const double scale = std::pow(10, decimals);
  const auto cell = [&](double value) { return value > 0 ? Json(std::round(value * scale) / scale) : Json(); };
  return {cell((values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2), cell(values.front()),
          cell(values.back())};
}

}  // namespace

Json row_of(const Load& load, const std::vector<Trial>& trials) {
  Json row{{"role", load.role()},
           {"queue", name_of(load.queue)},
           {"strategy", name_of(load.strategy)},
           {"n", load.n},
           {"size_bytes", load.size},
           {"added_rtt_ms", 0},
           {"added_fsync_ms", 0},
           {"measured_rtt_ms", spread_of(trials, &Trial::rtt_ms, 3).median},
           {"runs", trials.size()}};
  const auto add_spread = [&](const std::string& name, double Trial::*figure, int decimals) {
    const Spread spread = spread_of(trials, figure, decimals);
    row[name] = spread.median;
    row[name + "_min"] = spread.min;
    row[name + "_max"] = spread.max;
  };
  add_spread("msgs_per_s", &Trial::per_second, 1);
  add_spread("p50_ms", &Trial::p50_ms, 3);
  add_spread("p99_ms", &Trial::p99_ms, 3);
  row["msgs_per_confirm_frame"] = spread_of(trials, &Trial::per_confirm_frame, 1).median;
  row["publishers"] = load.publishers;
  row["consumers"] = load.consumers;
  row["queues"] = load.queues;
  row["fan_out"] = load.fan_out ? 1 : 0;
  row["prefetch"] = load.prefetch;
  row["delivered_per_s"] = spread_of(trials, &Trial::delivered_per_second, 1).median;
  return row;
}

std::string to_csv(const Json& rows) {
  std::string text;
  for (const auto& column : rows.front().items()) {
    text += column.key() + ",";
  }
  text.back() = '\n';
  for (const Json& row : rows) {
    for (const Json& cell : row) {
      text += cell.is_string() ? cell.get<std::string>() : cell.is_null() ? "" : cell.dump();
      text += ',';
    }
    text.back() = '\n';
  }
  return text;
}

}  // namespace brokersim::measure
