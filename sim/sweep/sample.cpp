#include "sim/sweep/sample.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "sim/analysis/verdict.hpp"

namespace brokersim {
namespace {

constexpr double no_value = std::numeric_limits<double>::quiet_NaN();
constexpr std::array message_counts{"produced",   "processed", "pending",       "stuck",
                                    "unmodelled", "failed",    "lost",          "confirmed_lost",
                                    "duplicates", "reordered", "dead_lettered", "not_produced"};

double value_of(const Json& number) { return number.is_number() ? number.get<double>() : no_value; }

/// The throughput of all these clients together, and the latencies of the slowest.
void add_speeds(std::vector<double>& values, const Json& clients, const char* latency) {
  double throughput = 0;
  double median = no_value;
  double tail = no_value;
  for (const Json& client : clients) {
    throughput += client.at("throughput").get<double>();
    median = std::fmax(median, value_of(client.at(latency).at("p50")));
    tail = std::fmax(tail, value_of(client.at(latency).at("p99")));
  }
  values.insert(values.end(), {throughput, median, tail});
}

void add_verdict(Sample& sample, const Json& result) {
  const Json& expect = result.at("expect");
  sample.has_expect = !expect.at("passed").is_null();
  const Json unasked = sample.has_expect ? Json() : check_expectations(nothing_lost(), result);
  for (const Json& check : (sample.has_expect ? expect : unasked).at("checks")) {
    if (check.at("passed") == false) {
      sample.failed_checks.push_back(check.at("path"));
    }
  }
}

}  // namespace

Metrics::Metrics()
    : names_{"throughput",     "confirm_p50_ms", "confirm_p99_ms", "consumer_throughput",
             "latency_p50_ms", "latency_p99_ms", "virtual_seconds"} {
  names_.insert(names_.end(), message_counts.begin(), message_counts.end());
}

std::size_t Metrics::index_of(const std::string& name, const std::string& origin) {
  const auto index = static_cast<std::size_t>(std::find(names_.begin(), names_.end(), name) - names_.begin());
  if (index == names_.size()) {
    const Location where{std::make_shared<const std::string>(origin + " " + name)};
    const Path path = parse_path(name, where);
    if (path.size() == 1 && name != "confirmed" && name != "moving" && name != "parked") {
      throw InputError(where, "expected a metric, or a path in the result. " + suggestion(name, names_));
    }
    paths_.emplace_back(path, where);
    names_.push_back(name);
  }
  if (std::find(chosen_.begin(), chosen_.end(), name) == chosen_.end()) {
    chosen_.push_back(name);
  }
  return index;
}

Sample Metrics::sample(const Json& result) const {
  Sample sample{.outcome = result.at("outcome"), .has_faults = !result.at("faults").empty()};
  sample.values.reserve(names_.size());
  add_speeds(sample.values, result.at("publishers"), "confirm_latency_ms");
  add_speeds(sample.values, result.at("consumers"), "latency_ms");
  sample.values.push_back(result.at("virtual_seconds"));
  const Json& messages = result.at("messages");
  for (const char* count : message_counts) {
    sample.values.push_back(messages.at(count));
  }
  for (const auto& [path, where] : paths_) {
    const Json value = value_at({.path = path, .where = where}, result, "");
    if (!value.is_number() && !value.is_null()) {
      throw InputError(where, "this is not a number");
    }
    sample.values.push_back(value_of(value));
  }
  for (const auto& cause : result.at("lost_by_cause").items()) {
    sample.lost_by_cause.emplace_back(cause.key(), cause.value());
  }
  for (const Json& fault : result.at("faults")) {
    sample.escaped_a_fault |= fault.at("fired") == 0 || fault.at("met_nothing") == true;
  }
  add_verdict(sample, result);
  return sample;
}

bool is_count(const std::string& metric) {
  constexpr std::array measures{"throughput", "offered", "_ms", "second", "busy_workers"};
  const Path path = parse_path(metric, {});
  // The first two parts of a longer path are a section and a name of the user's.
  const std::string field = to_string({path.begin() + (path.size() > 2 ? 2 : 0), path.end()});
  return std::none_of(measures.begin(), measures.end(),
                      [&](const char* measure) { return field.find(measure) != std::string::npos; });
}

Json encode(const Sample& sample) {
  return Json::array({sample.values, sample.outcome, sample.failed_checks, sample.lost_by_cause, sample.has_expect,
                      sample.has_faults, sample.escaped_a_fault, sample.error, sample.is_internal_error});
}

Sample decode_sample(const Json& encoded) {
  Sample sample;
  for (const Json& value : encoded.at(0)) {
    sample.values.push_back(value_of(value));
  }
  encoded.at(1).get_to(sample.outcome);
  encoded.at(2).get_to(sample.failed_checks);
  encoded.at(3).get_to(sample.lost_by_cause);
  encoded.at(4).get_to(sample.has_expect);
  encoded.at(5).get_to(sample.has_faults);
  encoded.at(6).get_to(sample.escaped_a_fault);
  encoded.at(7).get_to(sample.error);
  encoded.at(8).get_to(sample.is_internal_error);
  return sample;
}

}  // namespace brokersim
