#include "sim/jobs/sweep/sample.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "sim/results/expectations.hpp"

namespace brokersim {
namespace {

constexpr double no_value = std::numeric_limits<double>::quiet_NaN();
constexpr auto usual_metrics =
    std::to_array<std::string_view>({"throughput",      "confirm_p50_ms", "confirm_p99_ms",
                                     "publish_p50_ms",  "publish_p99_ms", "consumer_throughput",
                                     "latency_p50_ms",  "latency_p99_ms", "end_to_end_throughput",
                                     "virtual_seconds", "produced",       "processed",
                                     "pending",         "stuck",          "unmodelled",
                                     "failed",          "lost",           "confirmed_lost",
                                     "duplicates",      "reordered",      "dead_lettered",
                                     "not_produced"});

double value_of(const Json& number) { return number.is_number() ? number.get<double>() : no_value; }

/// The throughput of all these clients together, and the latencies of the slowest.
void add_speeds(std::vector<double>& values, const Json& clients, std::initializer_list<const char*> latencies) {
  double& throughput = values.emplace_back(0);
  for (const Json& client : clients) {
    throughput += client.at("throughput").get<double>();
  }
  for (const char* latency : latencies) {
    for (const char* percentile : {"p50", "p99"}) {
      double& slowest = values.emplace_back(no_value);
      for (const Json& client : clients) {
        slowest = std::fmax(slowest, value_of(client.at(latency).at(percentile)));
      }
    }
  }
}

/// The messages that were processed or parked, over the time from the first send until the last client had finished.
double end_to_end_throughput(const World& world, const Json& messages) {
  Time first = never;
  Time last = 0;
  for (const Publisher& publisher : world.publishers()) {
    const Publisher::Statistics& seen = publisher.statistics();
    first = std::min(first, publisher.spec().backlog_of ? 0 : seen.first_sent_at);
    last = std::max({last, seen.last_sent_at, seen.confirmed > 0 ? seen.last_confirmed_at : 0});
  }
  for (const Consumer& consumer : world.consumers()) {
    last = std::max(last, consumer.statistics().last_finished_at);
  }
  const double settled = messages.at("processed").get<double>() + messages.at("parked").get<double>();
  return last > first ? settled / to_seconds(last - first) : no_value;
}

/// The time of the last send by the publishers that the fault is aimed at, or by any publisher if it is aimed at none.
Time last_send_before(const FaultSpec& fault, const World& world) {
  Time of_all = 0;
  std::optional<Time> of_targets;
  for (const Publisher& publisher : world.publishers()) {
    const Time sent_at = publisher.statistics().last_sent_at;
    of_all = std::max(of_all, sent_at);
    if (fault.aims_at(publisher.name())) {
      of_targets = std::max(of_targets.value_or(0), sent_at);
    }
  }
  return of_targets.value_or(of_all);
}

void add_contacts(Sample& sample, const World& world) {
  for (const Fault& fault : world.faults()) {
    const FaultSpec& spec = fault.spec();
    const Exposure& caught = fault.caught();
    sample.contacts.push_back(
        {.fault = name_of(spec.kind) + (spec.targets.empty() ? "" : " of " + spec.target()),
         .met_anything = !caught.is_empty(),
         .caught_publishes = caught.publishes > 0,
         .was_late = fault.fired() == 0 || fault.strikes().front().at > last_send_before(spec, world)});
  }
}

void add_verdict(Sample& sample, const Json& result) {
  const Json& expect = result.at("expect");
  sample.has_expect = !expect.at("passed").is_null();
  for (const Json& check : expect.at("checks")) {
    if (check.at("passed") == false &&
        std::ranges::count(sample.failed_checks, check.at("path").get<std::string>()) == 0) {
      sample.failed_checks.push_back(check.at("path"));
    }
  }
  for (const Json& objection : result.at("verdict").at("objections")) {
    const std::string kind = objection.at("kind");
    if (std::ranges::count(sample.objections, kind, &Sample::Objection::kind) == 0) {
      sample.objections.push_back({kind, objection.at("text"), objection.at("undecided")});
      // A scenario without `expect` has no checks, so the objection names the figure that it is about.
      if (!sample.has_expect) {
        sample.failed_checks.push_back(result.at("messages").contains(kind) ? "messages." + kind
                                       : kind == sample.outcome             ? "outcome"
                                                                            : kind);
      }
    }
  }
  for (const auto& cause : result.at("lost_by_cause").items()) {
    sample.lost_by_cause.emplace_back(cause.key(), cause.value());
  }
  if (const Json& causes = result.at("causes"); !causes.empty()) {
    sample.cause_meaning = causes.front().at("meaning");
    sample.prevented_by = causes.front().at("prevented_by");
  }
}

}  // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sample::Objection, kind, text, is_undecided)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sample::Contact, fault, met_anything, caught_publishes, was_late)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sample::Work, processed, pending)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sample, outcome, objections, failed_checks, lost_by_cause, cause_meaning,
                                   prevented_by, contacts, work, has_expect, lacks_confirms, error, is_internal_error)

double Sample::operator[](std::string_view metric) const {
  return values.at(static_cast<std::size_t>(std::ranges::find(usual_metrics, metric) - usual_metrics.begin()));
}

Metrics::Metrics() : names_(usual_metrics.begin(), usual_metrics.end()) {}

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

std::vector<double> Metrics::paths_in(const Json& result) const {
  std::vector<double> values;
  for (const auto& [path, where] : paths_) {
    const Json value = value_at({.path = path, .where = where}, result, "");
    if (!value.is_number() && !value.is_null()) {
      throw InputError(where, "this is not a number");
    }
    values.push_back(value_of(value));
  }
  return values;
}

Sample Metrics::sample(World& world, const Json& result) const {
  Sample sample{.outcome = result.at("outcome")};
  std::vector<double>& values = sample.values;
  values.reserve(names_.size());
  const Json& messages = result.at("messages");
  add_speeds(values, result.at("publishers"), {"confirm_latency_ms", "publish_latency_ms"});
  add_speeds(values, result.at("consumers"), {"latency_ms"});
  values.push_back(end_to_end_throughput(world, messages));
  values.push_back(result.at("virtual_seconds"));
  // The rest of the usual metrics are counts of messages.
  while (values.size() < usual_metrics.size()) {
    values.push_back(messages.at(names_[values.size()]));
  }
  std::ranges::copy(paths_in(result), std::back_inserter(values));
  for (const Totals::Queue& queue : world.cluster().ledger().totals().queues) {
    sample.work.processed += static_cast<double>(queue.fates[Fate::processed]);
    sample.work.pending += static_cast<double>(queue.fates[Fate::pending]);
  }
  sample.lacks_confirms = std::ranges::any_of(world.scenario().publishers, [](const PublisherSpec& publisher) {
    return publisher.confirm.strategy == Strategy::none && !publisher.backlog_of;
  });
  add_contacts(sample, world);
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

Json encode(const Sample& sample) { return Json::array({sample.values, Json(nlohmann::json(sample))}); }

Sample decode_sample(const Json& encoded) {
  auto sample = nlohmann::json(encoded.at(1)).get<Sample>();
  for (const Json& value : encoded.at(0)) {
    sample.values.push_back(value_of(value));
  }
  return sample;
}

}  // namespace brokersim
