#include "sim/results/worst_first.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "sim/results/headline.hpp"

namespace brokersim::summary {
namespace {

using ByName = std::map<std::string, double>;

double figure(const Json& value) { return value.is_null() ? 0 : value.get<double>(); }

double of(const ByName& figures, const std::string& name) {
  const auto found = figures.find(name);
  return found != figures.end() ? found->second : 0;
}

/// Scores each subject of an objection: the worse the kind, the higher. The subject of the headline scores highest.
ByName blame_in(const Json& result) {
  ByName blame;
  const Json& objections = objections_in(result);
  auto level = static_cast<double>(objections.size());
  for (std::size_t index = 0; index < objections.size(); ++index) {
    level -= index == 1 || (index > 1 && objections[index]["kind"] != objections[index - 1]["kind"]) ? 1 : 0;
    blame.try_emplace(objections[index]["subject"], level);
  }
  return blame;
}

ByName pending_with(const Json& result, const char* state, bool at_publishers) {
  ByName counts;
  for (const Json& place : result["pending_by_place"]) {
    if ((place["place"] == "publisher" || place["place"] == "network") == at_publishers) {
      counts[place["name"]] += figure(place[state]);
    }
  }
  return counts;
}

Json queues_of(const Json& consumer) { return consumer.value("queues", Json::array({consumer["queue"]})); }

/// The queues stay in the order of the result. A queue shares the blame of its consumers.
std::vector<Ranked> harm_to_queues(const Json& result) {
  const ByName blame = blame_in(result);
  ByName shared_blame = blame;
  for (const auto& [name, consumer] : result["consumers"].items()) {
    for (const Json& queue : queues_of(consumer)) {
      double& of_queue = shared_blame[queue];
      of_queue = std::max(of_queue, of(blame, name));
    }
  }
  const ByName stuck = pending_with(result, "stuck", false);
  const ByName moving = pending_with(result, "moving", false);
  std::vector<Ranked> queues;
  for (const auto& [name, it] : result["queues"].items()) {
    queues.push_back({name,
                      &it,
                      {figure(it["lost"]), figure(it["failed"]), of(stuck, name), of(shared_blame, name),
                       figure(it["unmodelled"]), of(moving, name)}});
  }
  return queues;
}

}  // namespace

void sort_worst_first(std::vector<Ranked>& items) {
  std::stable_sort(items.begin(), items.end(),
                   [](const Ranked& one, const Ranked& other) { return one.badness > other.badness; });
}

std::vector<Ranked> worst_publishers(const Json& result) {
  const ByName blame = blame_in(result);
  const ByName stuck = pending_with(result, "stuck", true);
  const ByName moving = pending_with(result, "moving", true);
  std::vector<Ranked> publishers;
  for (const auto& [name, it] : result["publishers"].items()) {
    const Json& flow = result["plots"]["flows"][name];
    publishers.push_back({name,
                          &it,
                          {figure(flow["lost"]), figure(flow["failed"]), of(stuck, name), of(blame, name),
                           figure(flow["unmodelled"]), of(moving, name), figure(flow["pending"]),
                           figure(it["wait_ms"]["p99"]) + figure(it["confirm_latency_ms"]["p99"])}});
  }
  sort_worst_first(publishers);
  return publishers;
}

std::vector<Ranked> worst_consumers(const Json& result) {
  std::map<std::string, std::vector<double>> harm;
  for (Ranked& queue : harm_to_queues(result)) {
    harm[queue.name] = std::move(queue.badness);
  }
  std::vector<Ranked> consumers;
  for (const auto& [name, it] : result["consumers"].items()) {
    // An export can have hundreds of shovels that the scenario's messages never come near.
    if (name.starts_with("shovel/") && it["handler_calls"] == 0) {
      continue;
    }
    consumers.push_back({name, &it, {}});
    for (const Json& queue : queues_of(it)) {
      consumers.back().badness = std::max(consumers.back().badness, harm[queue]);
    }
    consumers.back().badness.push_back(figure(it["latency_ms"]["p99"]));
  }
  sort_worst_first(consumers);
  return consumers;
}

std::vector<Ranked> worst_queues(const Json& result) {
  std::vector<Ranked> queues = harm_to_queues(result);
  for (Ranked& queue : queues) {
    for (const char* key : {"pending", "dead_lettered", "duplicates", "max_depth", "processed"}) {
      queue.badness.push_back(figure((*queue.figures)[key]));
    }
  }
  sort_worst_first(queues);
  return queues;
}

std::vector<Ranked> worst_places(const Json& result) {
  std::vector<Ranked> places;
  for (const Json& it : result["pending_by_place"]) {
    places.push_back({it["name"], &it, {figure(it["stuck"]), figure(it["moving"]), figure(it["parked"])}});
  }
  sort_worst_first(places);
  return places;
}

std::vector<Ranked> worst_faults(const Json& result) {
  std::vector<Ranked> faults;
  for (const Json& it : result["faults"]) {
    double caught = 0;
    for (const Json& count : it["caught"]) {
      caught += figure(count);
    }
    const bool lingers = caught > 0 && it["drain_seconds"].is_null();
    faults.push_back({it["kind"], &it, {it["fired"] == 0 ? 2.0 : lingers ? 1.0 : 0.0, caught}});
  }
  sort_worst_first(faults);
  return faults;
}

}  // namespace brokersim::summary
