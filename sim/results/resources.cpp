#include "sim/results/resources.hpp"

#include <fmt/format.h>

#include <cmath>

#include "sim/formats/output/json_object.hpp"
#include "sim/formats/output/text.hpp"

namespace brokersim {
namespace {

std::string bytes_text(double bytes) {
  return bytes < 1e9 ? rounded(std::round(bytes / 1e5) / 10) + " MB" : rounded(bytes / 1e9) + " GB";
}

Json describe_peak(const BrokerSpec& broker, const Footprint::Uses& peaks, double Footprint::Use::*resource,
                   std::optional<std::int64_t> limit) {
  const auto* fullest = std::max_element(
      peaks.begin(), peaks.end(), [&](const auto& one, const auto& other) { return one.*resource < other.*resource; });
  return object_of({{"peak_bytes", std::llround(fullest->*resource)},
                    {"node", broker.node_names().at(static_cast<std::size_t>(fullest - peaks.begin()))},
                    {"alarm_above_bytes", limit ? Json(*limit) : Json()}});
}

std::string peak_text(const Json& resources, const std::string& resource, const char* missing_key) {
  const Json& limit = resources[resource]["alarm_above_bytes"];
  return fmt::format("{} {} ({})", resource, bytes_text(resources[resource]["peak_bytes"].get<double>()),
                     limit.is_null() ? fmt::format("alarm not tested without broker.{}", missing_key)
                     : limit < 0     ? "less is free than the limit"
                                     : "alarm above " + bytes_text(limit.get<double>()));
}

}  // namespace

Json describe_alarms(World& world) {
  const ResourceAlarms& alarms = world.cluster().alarms();
  Json periods = Json::array();
  for (const ResourceAlarms::Period& period : alarms.periods()) {
    const char* cause = !period.resource ? "fault" : period.resource == Resource::memory ? "memory" : "disk";
    periods.push_back(object_of({{"at", to_seconds(period.start)},
                                 {"for", to_seconds(std::min(period.end, world.now()) - period.start)},
                                 {"cause", cause},
                                 {"node", world.scenario().broker.node_names().at(period.node)},
                                 {"depth", period.depth}}));
  }
  return object_of({{"raised", alarms.times_raised()},
                    {"seconds", to_seconds(alarms.time_on())},
                    {"first", periods.empty() ? Json() : periods.front()},
                    {"periods", periods}});
}

Json describe_resources(World& world) {
  const std::optional<Footprint>& footprint = world.cluster().alarms().footprint();
  if (!footprint) {
    return {};
  }
  const BrokerSpec& broker = world.scenario().broker;
  const Footprint::Uses peaks = footprint->peaks();
  return object_of({{"memory", describe_peak(broker, peaks, &Footprint::Use::memory,
                                             broker.resources.memory_limit(broker.release.version()))},
                    {"disk", describe_peak(broker, peaks, &Footprint::Use::disk, broker.resources.disk_headroom())}});
}

Objections untested_alarms_in(World& world) {
  constexpr double small_memory = 1U << 30U;
  constexpr double small_disk_headroom = 5e9;
  const Json resources = describe_resources(world);
  const BrokerSpec& broker = world.scenario().broker;
  Objections objections;
  const auto check = [&](const std::string& resource, const char* key, double surely_there) {
    const double peak = resources[resource]["peak_bytes"];
    if (resources[resource]["alarm_above_bytes"].is_null() && peak > surely_there) {
      objections.push_back({.kind = Objection::Kind::alarm_untested,
                            .subject = resource,
                            .text = fmt::format("{} use reaches {}, which may raise an alarm: give broker.{}", resource,
                                                bytes_text(peak), key),
                            .path = {"resources", resource, "peak_bytes"},
                            .expected = "a known level for the alarm",
                            .is_undecided = true});
    }
  };
  if (!resources.is_null()) {
    check("memory", "memory", small_memory * broker.resources.watermark_share(broker.release.version()));
    check("disk", "disk_free", small_disk_headroom);
  }
  return objections;
}

std::string resource_line(const Json& result) {
  const Json resources = result.value("resources", Json());
  return resources.is_null() ? ""
                             : fmt::format("peak {}, {}", peak_text(resources, "memory", "memory"),
                                           peak_text(resources, "disk", "disk_free"));
}

}  // namespace brokersim
