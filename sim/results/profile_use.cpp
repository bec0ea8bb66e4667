#include "sim/results/profile_use.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sim/formats/output/json_object.hpp"

namespace brokersim {
namespace {

double typical_milliseconds(const Distribution& time) {
  const auto center = static_cast<double>(time.center);
  return (time.kind == Distribution::Kind::uniform ? (center + time.spread) / 2 : center) / millisecond;
}

Extent extent_of(World& world) {
  const Scenario& scenario = world.scenario();
  Extent extent;
  world.cluster().processor().describe(extent);
  extent.rtt_ms.cover(typical_milliseconds(scenario.network.rtt));
  if ((extent.activities & (bit_of(Activity::publish_quorum) | bit_of(Activity::consume_quorum))) != 0) {
    extent.fsync_ms.cover(typical_milliseconds(scenario.broker.fsync));
    extent.activities |= scenario.broker.nodes > 1 ? bit_of(Activity::replicate) : 0;
  }
  double clients = 0;
  for (const PublisherSpec& publisher : scenario.publishers) {
    if (publisher.backlog_of) {
      break;
    }
    const Strategy strategy = publisher.confirm.strategy;
    extent.window.cover(strategy == Strategy::none || strategy == Strategy::single ? 0 : publisher.confirm.window);
    clients += publisher.instances;
  }
  for (const ConsumerSpec& consumer : scenario.consumers) {
    if (!consumer.shovel) {
      extent.window.cover(consumer.prefetch);
      clients += consumer.instances;
    }
  }
  extent.clients.cover(clients);
  return extent;
}

}  // namespace

std::string timing_note(const Profile& profile, const std::vector<std::string>& outside) {
  std::string note = profile.file.empty() ? "Timing is from the built-in profile, not from your broker"
                                          : fmt::format("Timing is from the profile {}", profile.file);
  if (!profile.file.empty() && profile.throughput_error_median) {
    note += fmt::format(" (median throughput error {:.0f}%)", 100 * *profile.throughput_error_median);
  }
  if (!outside.empty()) {
    note += fmt::format(". This run is outside the range that it was fitted on: {}", fmt::join(outside, ", "));
  }
  return note + ".";
}

void add_profile(Json& result, World& world) {
  const Profile& profile = world.scenario().broker.profile;
  const std::vector<std::string> outside = profile.fitted_range.exceeded_by(extent_of(world));
  const auto error = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  append(result, "profile",
         {{"name", profile.name()},
          {"built_in", profile.file.empty()},
          {"throughput_error",
           {{"median", error(profile.throughput_error_median)}, {"p90", error(profile.throughput_error_p90)}}},
          {"outside_fitted_range", outside}});
  if (world.programs().empty() || !profile.file.empty()) {
    result["notes"].push_back(timing_note(profile, outside));
  }
}

}  // namespace brokersim
