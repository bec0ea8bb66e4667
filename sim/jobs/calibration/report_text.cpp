#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "sim/formats/output/text.hpp"
#include "sim/jobs/calibration/calibrate.hpp"

namespace brokersim::calibration {
namespace {

using Cells = std::vector<std::vector<std::string>>;

std::string parameters_text(const Json& parameters) {
  Cells rows{{"parameter", "value", "standard error", "default", "meaning"}};
  bool has_undetermined = false;
  for (const auto& item : parameters.items()) {
    const Json& parameter = item.value();
    const std::string unit = parameter["unit"].get<std::string>();
    const auto quantity = [&](const char* key) {
      return rounded(parameter[key].get<double>()) + (unit.empty() ? "" : " " + unit);
    };
    const bool is_determined = parameter["determined"].get<bool>();
    has_undetermined = has_undetermined || !is_determined;
    rows.push_back({item.key(), quantity("value"), is_determined ? "± " + quantity("standard_error") : "undetermined",
                    quantity("default"), parameter["meaning"].get<std::string>()});
  }
  return table(rows, rows.front().size()) +
         (has_undetermined
              ? "\nThese measurements cannot determine the parameters marked so, which keep their defaults.\n"
              : "");
}

std::string errors_text(const Json& errors) {
  Cells rows{{"", "median", "90th percentile", "worst"}};
  for (const auto& item : errors.items()) {
    if (!item.value().is_null()) {
      const auto percent = [&](const char* key) {
        return fmt::format("{:.1f}%", 100 * item.value()[key].get<double>());
      };
      rows.push_back({item.key(), percent("median"), percent("p90"), percent("max")});
    }
  }
  return table(rows);
}

std::string rows_text(const std::vector<Json>& measurements) {
  Cells rows{{"line", "load", "rtt ms", "fsync ms", "measured/s", "predicted/s", "error", "p50 error"}};
  const auto error = [](const Json& figure) {
    return figure.is_null() ? "" : fmt::format("{:+.0f}%", 100 * figure["error"].get<double>());
  };
  for (const Json& row : measurements) {
    const Json& throughput = row["throughput"];
    rows.push_back({row["line"].dump(), row["load"].get<std::string>(), rounded(row["rtt_ms"].get<double>()),
                    rounded(row["fsync_ms"].get<double>()), rounded(throughput["measured"].get<double>()),
                    rounded(throughput["predicted"].get<double>()), error(throughput), error(row["p50_ms"])});
  }
  return table(rows, 2);
}

}  // namespace

std::string summarize(const Json& report) {
  constexpr double poor_median = 0.25;
  std::vector<Json> rows(report["rows"].begin(), report["rows"].end());
  const std::string source = fmt::format("the {} rows of {}", rows.size(), report["measurements"].get<std::string>());
  if (!report.contains("parameters")) {
    return printable(fmt::format("The profile {} against {}\n\n{}\nRelative error\n{}",
                                 report["base_profile"].get<std::string>(), source, rows_text(rows),
                                 errors_text(report["error"])));
  }
  const auto miss = [](const Json& row) { return std::abs(std::log1p(row["throughput"]["error"].get<double>())); };
  std::stable_sort(rows.begin(), rows.end(),
                   [&](const Json& left, const Json& right) { return miss(left) > miss(right); });
  rows.resize(3);
  const bool is_poor = report["error"]["throughput"]["median"].get<double>() > poor_median;
  return printable(fmt::format(
      "Fitted to {}\n\n{}\nCross-validated relative error (each row predicted by a fit that did not see it)\n{}\n"
      "The worst misses\n{}{}",
      source, parameters_text(report["parameters"]), errors_text(report["error"]), rows_text(rows),
      is_poor ? "\nThis profile predicts poorly. Measure more loads, or measure again while the broker is idle.\n"
              : ""));
}

}  // namespace brokersim::calibration
