#include "sim/jobs/calibration/calibrate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "sim/formats/input/document_node.hpp"
#include "sim/formats/output/format_version.hpp"
#include "sim/jobs/calibration/fit.hpp"
#include "sim/scenario/profile.hpp"

namespace brokersim::calibration {
namespace {

constexpr std::size_t fewest_rows = 5;

Extent extent_of(const Measurement& measurement) {
  const Load& load = measurement.load;
  Extent extent;
  extent.rtt_ms.cover(measurement.rtt_ms);
  extent.fsync_ms.cover(measurement.fsync_ms);
  extent.size_bytes.cover(load.size);
  extent.window.cover(std::max(load.n, load.prefetch));
  extent.clients.cover(load.publishers + load.consumers);
  extent.queues.cover(load.queues);
  extent.fan_out.cover(load.fan_out ? load.queues : 1);
  constexpr std::array publishing{Activity::publish_transient, Activity::publish_persistent, Activity::publish_quorum};
  if (load.publishers > 0) {
    extent.activities |= bit_of(publishing.at(static_cast<std::size_t>(load.queue)));
  }
  if (load.consumers > 0) {
    extent.activities |=
        bit_of(load.queue == Load::Queue::quorum ? Activity::consume_quorum : Activity::consume_classic);
  }
  return extent;
}

Json compared(std::optional<double> measured, double predicted) {
  return measured ? Json{{"measured", *measured}, {"predicted", predicted}, {"error", predicted / *measured - 1}}
                  : Json();
}

Json describe_rows(const std::vector<Measurement>& measurements, const std::vector<Prediction>& predictions) {
  Json rows = Json::array();
  for (const Measurement& measurement : measurements) {
    const Prediction& prediction = predictions[rows.size()];
    rows.push_back({{"line", measurement.where.line},
                    {"load", measurement.load.describe()},
                    {"rtt_ms", measurement.rtt_ms},
                    {"fsync_ms", measurement.fsync_ms},
                    {"throughput", compared(measurement.per_second, prediction.per_second)},
                    {"delivered", compared(measurement.delivered_per_second, prediction.delivered_per_second)},
                    {"p50_ms", compared(measurement.p50_ms, prediction.p50_ms)},
                    {"p99_ms", compared(measurement.p99_ms, prediction.p99_ms)}});
  }
  return rows;
}

Json describe_errors(const Json& rows, const char* figure) {
  std::vector<double> errors;
  for (const Json& row : rows) {
    if (!row[figure].is_null()) {
      errors.push_back(std::abs(row[figure]["error"].get<double>()));
    }
  }
  if (errors.empty()) {
    return nullptr;
  }
  std::sort(errors.begin(), errors.end());
  const auto at = [&](double share) {
    const double place = share * static_cast<double>(errors.size() - 1);
    const double value = std::lerp(errors[static_cast<std::size_t>(place)],
                                   errors[static_cast<std::size_t>(std::ceil(place))], place - std::floor(place));
    return std::round(value * 1000) / 1000;
  };
  return {{"median", at(0.5)}, {"p90", at(0.9)}, {"max", at(1)}};
}

Json describe_parameters(const Fit& found, const Parameters& defaults) {
  Json parameters = Json::object();
  for (const Parameter& parameter : parameter_table()) {
    const std::optional<double> uncertainty = found.uncertainties[parameters.size()];
    const double value = found.parameters.*parameter.value;
    parameters[std::string(parameter.name)] = {{"value", value},
                                               {"standard_error", uncertainty ? Json(*uncertainty * value) : Json()},
                                               {"determined", uncertainty.has_value()},
                                               {"default", defaults.*parameter.value},
                                               {"unit", parameter.unit == Parameter::Unit::microseconds ? "us" : ""},
                                               {"meaning", parameter.help}};
  }
  return parameters;
}

void add_comparison(Json& report, const std::vector<Measurement>& measurements,
                    const std::vector<Prediction>& predictions) {
  Json rows = describe_rows(measurements, predictions);
  for (const char* figure : {"throughput", "delivered", "p50_ms", "p99_ms"}) {
    report["error"][figure] = describe_errors(rows, figure);
  }
  report["rows"] = std::move(rows);
}

}  // namespace

Json calibrate(const Request& request) {
  const std::string source = request.measurements.string();
  const std::vector<Measurement> measurements = read_measurements(read_file(source), source);
  const Profile base =
      request.profile.empty() ? built_in_profile() : read_profile(read_file(request.profile), request.profile.string());
  Json report{{"format_version", format_version},
              {"measurements", source},
              {"base_profile", base.name()},
              {"cross_validated", !request.check_only}};
  if (request.check_only) {
    std::vector<Prediction> predictions;
    for (const Measurement& measurement : measurements) {
      request.progress(static_cast<double>(predictions.size()) / static_cast<double>(measurements.size()));
      predictions.push_back(Replica(measurement).predict(base.parameters));
    }
    add_comparison(report, measurements, predictions);
    return report;
  }
  if (measurements.size() < fewest_rows) {
    throw InputError(
        fmt::format("a fit needs at least {} rows, and {} has {}", fewest_rows, source, measurements.size()));
  }

  const Fit found = fit(measurements, base.parameters, request.progress);
  report["parameters"] = describe_parameters(found, base.parameters);
  add_comparison(report, measurements, found.held_out);
  Profile profile{.parameters = found.parameters,
                  .fitted_range = base.file.empty() ? Extent() : base.fitted_range,
                  .throughput_error_median = report["error"]["throughput"]["median"].get<double>(),
                  .throughput_error_p90 = report["error"]["throughput"]["p90"].get<double>()};
  for (const Measurement& measurement : measurements) {
    profile.fitted_range.cover(extent_of(measurement));
  }
  report["profile"] = json_of(profile);
  return report;
}

}  // namespace brokersim::calibration
