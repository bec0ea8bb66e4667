#include "sim/results/result.hpp"

#include "sim/formats/output/format_version.hpp"
#include "sim/formats/output/json_object.hpp"
#include "sim/results/changes.hpp"
#include "sim/results/clients.hpp"
#include "sim/results/names.hpp"
#include "sim/results/notes.hpp"
#include "sim/results/profile_use.hpp"
#include "sim/results/remedies/causes.hpp"
#include "sim/results/resources.hpp"
#include "sim/results/rests_on.hpp"

namespace brokersim {
namespace {

void add_fates(Json& object, const FateCounts& counts) {
  for (std::size_t fate = 0; fate < fate_names.size(); ++fate) {
    append(object, fate_names.at(fate), counts.at(fate));
  }
}

Json describe_messages(const World& world, const Totals& totals) {
  std::uint64_t not_produced = 0;
  for (const Publisher& publisher : world.publishers()) {
    not_produced += publisher.workload().skipped();
  }
  Json messages = object_of({{"produced", totals.produced}});
  add_fates(messages, totals.fates);
  append(messages, {{"confirmed", totals.confirmed},
                    {"confirmed_lost", totals.confirmed_lost},
                    {"duplicates", totals.duplicates},
                    {"reordered", totals.reordered},
                    {"dead_lettered", totals.dead_lettered},
                    {"not_produced", not_produced}});
  for (const PendingState state : {PendingState::moving, PendingState::parked, PendingState::stuck}) {
    append(messages, name_of(state), totals.pending_with(state));
  }
  return messages;
}

void add_causes(Json& result, const World& world, const Ledger& ledger) {
  const auto& casualties = ledger.totals().casualties;
  std::vector<std::pair<std::pair<Fate, Cause>, Totals::Casualties>> ranked(casualties.begin(), casualties.end());
  std::stable_sort(ranked.begin(), ranked.end(), [](const auto& left, const auto& right) {
    return std::pair(left.first.first, left.second.count) > std::pair(right.first.first, right.second.count);
  });
  append(result, {{"lost_by_cause", Json::object()}, {"failed_by_cause", Json::object()}, {"causes", Json::array()}});
  for (const auto& [key, all] : ranked) {
    const auto [fate, cause] = key;
    const auto [remedy, saved] = remedies::prevention_of(world, fate, cause);
    const Totals::Casualties& example = saved != nullptr ? *saved : all;
    const std::string fate_name = name_of(fate);
    const CauseText& text = text_of(cause);
    result[fate_name + "_by_cause"][std::string(text.name)] = all.count;
    result["causes"].push_back(object_of({{"fate", fate_name},
                                          {"cause", text.name},
                                          {"count", all.count},
                                          {"meaning", text.meaning},
                                          {"example", ledger.name_of(example.kind, example.number)},
                                          {"example_queue", ledger.names().queues[example.account]},
                                          {"example_seconds", to_seconds(example.time)},
                                          {"trigger", example.trigger.empty() ? Json() : Json(example.trigger)},
                                          {"prevented_by", remedy.words()},
                                          {"patch", remedies::json_of(remedy.patch)}}));
  }
}

Json describe_pending(const Ledger& ledger) {
  Json places = Json::array();
  for (const auto& [place, states] : ledger.totals().pending) {
    const auto [site, index] = place;
    places.push_back({{"place", name_of(site)},
                      {"name", site <= Site::network ? ledger.names().publishers[index] : ledger.names().queues[index]},
                      {"moving", states[PendingState::moving]},
                      {"parked", states[PendingState::parked]},
                      {"stuck", states[PendingState::stuck]}});
  }
  return places;
}

Json describe_repeats(const Totals& totals) {
  Json counts = Json::object();
  for (std::size_t repeat = 0; repeat < repeat_names.size(); ++repeat) {
    append(counts, repeat_names.at(repeat), totals.repeats.at(repeat));
  }
  return counts;
}

Json describe_example(const Ledger& ledger, const Totals::Example& example, Time end) {
  if (example.produced_at == never) {
    return {{"message", ""}, {"queue", ""}, {"age_seconds", 0}};
  }
  return {{"message", ledger.name_of(example.kind, example.number)},
          {"queue", ledger.names().queues[example.account]},
          {"age_seconds", to_seconds(end - example.produced_at)}};
}

Json describe_loop(const World& world, const Ledger& ledger) {
  const Totals::Example& loop = ledger.totals().oldest_looping;
  Json description = describe_example(ledger, loop, world.length());
  const bool is_in_a_queue = loop.produced_at != never && loop.account != unrouted;
  const remedies::Remedy remedy =
      is_in_a_queue ? remedies::remedy_for_loop(world, loop.kind, loop.account) : remedies::Remedy{};
  append(description, {{"prevented_by", remedy.words()}, {"patch", remedies::json_of(remedy.patch)}});
  return description;
}

Json describe_queues(Cluster& cluster) {
  struct State {
    std::uint64_t ready, unacked, max_ready, max_unacked;
    Time max_overstay;
  };
  const std::vector<std::string>& names = cluster.accounts().names();
  std::vector<State> states(names.size());
  cluster.broker().for_each_queue([&](const core::Queue& queue) {
    State& state = states[cluster.accounts().of(queue)];
    state = {state.ready + queue.ready(), state.unacked + queue.unacked(),
             std::max(state.max_ready, queue.statistics().max_ready),
             std::max(state.max_unacked, queue.statistics().max_unacked),
             std::max(state.max_overstay, queue.statistics().max_overstay)};
  });
  Json queues = Json::object();
  for (Account account = unrouted + 1; account < names.size(); ++account) {
    const State& state = states[account];
    const Totals::Queue& totals = cluster.ledger().totals().queues[account];
    Json queue = object_of({{"ready", state.ready},
                            {"unacked", state.unacked},
                            {"max_depth", state.max_ready},
                            {"max_unacked", state.max_unacked},
                            {"dead_lettered", totals.dead_lettered},
                            {"max_overstay_ms", to_milliseconds(state.max_overstay)},
                            {"handed_on", totals.handed_on},
                            {"duplicates", totals.duplicates},
                            {"reordered", totals.reordered}});
    add_fates(queue, totals.fates);
    append(queues, names[account], std::move(queue));
  }
  return queues;
}

Json describe_fault(const Fault& fault, Time duration) {
  Json strikes = Json::array();
  for (const Fault::Strike& strike : fault.strikes()) {
    strikes.push_back(object_of(
        {{"at", to_seconds(strike.at)}, {"for", to_seconds(std::min(strike.downtime, duration - strike.at))}}));
  }
  const Exposure& caught = fault.caught();
  const FaultSpec& spec = fault.spec();
  return object_of(
      {{"kind", name_of(spec.kind)},
       {"name", spec.name},
       {"target", spec.target()},
       {"fired", fault.fired()},
       {"caught",
        object_of({{"publishes", caught.publishes}, {"queued", caught.queued}, {"deliveries", caught.deliveries}})},
       {"met_nothing", fault.fired() > 0 && caught.is_empty()},
       {"drain_seconds", fault.drain_time() ? Json(to_seconds(*fault.drain_time())) : Json()},
       {"strikes", std::move(strikes)}});
}

Json describe_timeline(const Timeline& timeline, Time length) {
  const auto [interval, counts] = timeline.even();
  const std::size_t count = std::min(counts.size(), static_cast<std::size_t>(length / interval + 1));
  Json object{{"interval_seconds", to_seconds(interval)}};
  for (std::size_t series = 0; series < Timeline::series_count; ++series) {
    std::vector<std::int64_t> values(count);
    for (std::size_t index = 0; index < count; ++index) {
      values[index] = counts[index][series] + (series == Timeline::queued && index > 0 ? values[index - 1] : 0);
    }
    append(object, Timeline::names.at(series), values);
  }
  return object;
}

Json describe_waits(const World& world) {
  Json waits = Json::array();
  for (const World::Wait& wait : world.waits()) {
    waits.push_back(object_of({{"who", wait.who}, {"why", wait.what}}));
  }
  return waits;
}

void add_clients(Json& result, const World& world, const Ledger& ledger, Detail detail) {
  Json publishers = Json::object();
  for (const auto& publisher : world.publishers()) {
    if (publisher.spec().backlog_of) {
      break;
    }
    const Ledger::Arrivals& arrivals = ledger.arrivals(static_cast<std::uint32_t>(publishers.size()));
    append(publishers, publisher.name(), describe_publisher(publisher, arrivals, world.length(), detail));
  }
  Json consumers = Json::object();
  for (const auto& consumer : world.consumers()) {
    append(consumers, consumer.name(), describe_consumer(consumer, ledger, world.length(), detail));
  }
  append(result, {{"publishers", std::move(publishers)}, {"consumers", std::move(consumers)}});
}

Json describe_downstreams(const World& world) {
  Json downstreams = Json::object();
  for (const Downstream& downstream : world.downstreams()) {
    append(downstreams, downstream.name(), describe_downstream(downstream));
  }
  return downstreams;
}

Json describe_faults(const World& world) {
  Json faults = Json::array();
  for (const auto& fault : world.faults()) {
    faults.push_back(describe_fault(fault, world.scenario().duration));
  }
  return faults;
}

Json describe_assumptions(const Scenario& scenario) {
  Json assumed = Json::object();
  for (const auto& [path, value] : scenario.assumptions) {
    append(assumed, path, value);
  }
  return assumed;
}

}  // namespace

Json describe_world(World& world, Detail detail) {
  const Scenario& scenario = world.scenario();
  const Ledger& ledger = world.cluster().ledger();
  const Totals& totals = ledger.totals();
  Json result = object_of({{"format_version", format_version},
                           {"name", scenario.name},
                           {"seed", scenario.seed},
                           {"outcome", name_of(world.outcome())},
                           {"virtual_seconds", to_seconds(world.length())},
                           {"messages", describe_messages(world, totals)}});
  add_causes(result, world, ledger);
  if (detail >= Detail::actors) {
    append(result, {{"duplicates_by_cause", describe_repeats(totals)},
                    {"pending_by_place", describe_pending(ledger)},
                    {"oldest_unfinished", describe_example(ledger, totals.oldest_unfinished, world.length())},
                    {"looping", describe_loop(world, ledger)},
                    {"waiting", describe_waits(world)}});
  }
  if (detail >= Detail::speeds) {
    add_clients(result, world, ledger, detail);
  }
  if (detail >= Detail::actors) {
    append(result, {{"downstreams", describe_downstreams(world)},
                    {"alarms", describe_alarms(world)},
                    {"resources", describe_resources(world)},
                    {"queues", describe_queues(world.cluster())}});
  }
  if (detail >= Detail::speeds) {
    append(result, "faults", describe_faults(world));
  }
  if (detail >= Detail::actors && !scenario.changes.empty()) {
    append(result, "changes", describe_changes(world));
  }
  if (detail == Detail::all) {
    append(result, {{"not_modelled", describe_unmodelled(scenario.topology)},
                    {"assumed", describe_assumptions(scenario)},
                    {"notes", notes_on(world)}});
    add_rests_on(result, rests_on(scenario));
    add_profile(result, world);
    append(result, "timeline", describe_timeline(ledger.timeline(), world.length()));
  }
  return result;
}

Detail detail_needed(World& world, Detail least, const std::function<void(Json)>& read) {
  for (Detail detail = least;; detail = static_cast<Detail>(static_cast<int>(detail) + 1)) {
    try {
      read(describe_world(world, detail));
      return detail;
    } catch (const InputError&) {
      if (detail == Detail::all) {
        throw;
      }
    }
  }
}

Json describe_unmodelled(const Topology& topology) {
  Json list = Json::array();
  for (const Topology::Unmodelled& item : topology.unmodelled) {
    list.push_back({{"kind", item.kind}, {"name", item.name}, {"effect", item.effect}});
  }
  return list;
}

}  // namespace brokersim
