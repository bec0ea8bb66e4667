#include "sim/jobs/calibration/prediction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "sim/results/result.hpp"
#include "sim/scenario/source.hpp"

namespace brokersim::calibration {
namespace {

/// The number of messages for each client: enough that the start, the end and any one pause hardly count, and few
/// enough for thousands of runs.
int messages_for(const Measurement& measurement) {
  constexpr int fewest_windows = 12;
  const Load& load = measurement.load;
  const int clients = load.drains() ? load.queues : load.publishers;
  const int window = std::max(load.n, 1);
  const int wanted = static_cast<int>(std::clamp(measurement.per_second / 4, 400.0, 16'000.0)) / clients;
  return std::max(wanted / window, fewest_windows) * window;
}

Json publisher_of(const Measurement& measurement, int index) {
  const Load& load = measurement.load;
  Json publisher{{"name", fmt::format("p{}", index)},
                 {"exchange", load.fan_out || load.drains() ? "all" : ""},
                 {"routing_key", fmt::format("q{}", index % load.queues)},
                 {"count", messages_for(measurement)},
                 {"size", load.size},
                 {"persistent", load.queue != Load::Queue::classic_transient}};
  if (load.confirms()) {
    publisher["confirm"] = {{"strategy", name_of(load.strategy)}, {"window", load.n}};
  }
  return publisher;
}

Json consumer_of(const Load& load, int index) {
  return {{"name", fmt::format("c{}", index)},
          {"queue", fmt::format("q{}", index % load.queues)},
          {"start", load.drains() ? "24h" : "0s"},
          {"prefetch", load.consumer_prefetch()},
          {"ack", load.consumers_ack() ? "after_handler" : "no_ack"}};
}

Scenario scenario_of(const Measurement& measurement) {
  const Load& load = measurement.load;
  Json scenario{{"duration", "1000h"},
                {"broker", {{"fsync", fmt::format("{:f}ms", measurement.fsync_ms)}}},
                {"network", {{"rtt", fmt::format("{:f}ms", measurement.rtt_ms)}}},
                {"exchanges", Json::array({{{"name", "all"}, {"type", "fanout"}}})}};
  for (int index = 0; index < load.queues; ++index) {
    const std::string name = fmt::format("q{}", index);
    const char* type = load.queue == Load::Queue::quorum ? "quorum" : "classic";
    scenario["queues"].push_back({{"name", name}, {"arguments", {{"x-queue-type", type}}}});
    scenario["bindings"].push_back({{"source", "all"}, {"destination", name}});
  }
  for (int index = 0; index < std::max(load.publishers, 1); ++index) {
    scenario["publishers"].push_back(publisher_of(measurement, index));
  }
  for (int index = 0; index < load.consumers; ++index) {
    scenario["consumers"].push_back(consumer_of(load, index));
  }
  return read_scenario(Source(parse_json(scenario.dump(), load.describe(), false), {}, "measurement"));
}

double total_throughput(const Json& clients) {
  double sum = 0;
  for (const Json& client : clients) {
    sum += client["throughput"].get<double>();
  }
  return sum;
}

double mean_latency(const Json& publishers, const char* quantile) {
  double sum = 0;
  for (const Json& publisher : publishers) {
    const Json& value = publisher["confirm_latency_ms"][quantile];
    sum += value.is_null() ? 0 : value.get<double>();
  }
  return sum / static_cast<double>(publishers.size());
}

}  // namespace

Replica::Replica(const Measurement& measurement)
    : scenario_(scenario_of(measurement)), drains_(measurement.load.drains()) {}

Prediction Replica::predict(const Parameters& parameters) const {
  Scenario scenario = scenario_;
  scenario.broker.profile.parameters = parameters;
  World world(scenario);
  world.run();
  const Json result = describe_world(world, Detail::speeds);
  return {.per_second = total_throughput(result[drains_ ? "consumers" : "publishers"]),
          .delivered_per_second = total_throughput(result["consumers"]),
          .p50_ms = mean_latency(result["publishers"], "p50"),
          .p99_ms = mean_latency(result["publishers"], "p99")};
}

}  // namespace brokersim::calibration
