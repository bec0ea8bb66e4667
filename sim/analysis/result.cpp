#include "sim/analysis/result.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "sim/analysis/notes.hpp"
#include "sim/analysis/remedy.hpp"

namespace brokersim {
namespace {

constexpr std::array fate_names{"processed", "pending", "unmodelled", "failed", "lost"};
constexpr std::array outcome_names{"drained", "time_limit", "stalled", "livelock"};
constexpr std::array site_names{"publisher", "network", "queue", "consumer"};

double per_second(std::uint64_t count, Time start, Time end) {
  return end > start ? static_cast<double>(count) / to_seconds(end - start) : 0;
}

Json percentiles(const Histogram& histogram) {
  const auto at = [&](double fraction) {
    return histogram.empty() ? Json() : Json(to_milliseconds(histogram.quantile(fraction)));
  };
  return {{"p50", at(0.5)},
          {"p99", at(0.99)},
          {"max", histogram.empty() ? Json() : Json(to_milliseconds(histogram.max()))}};
}

void add_fates(Json& object, const FateCounts& counts) {
  for (std::size_t fate = 0; fate < fate_names.size(); ++fate) {
    object[fate_names.at(fate)] = counts.at(fate);
  }
}

Json describe_messages(const Totals& totals) {
  Json messages{{"produced", totals.produced}};
  add_fates(messages, totals.fates);
  messages.update({{"confirmed", totals.confirmed},
                   {"confirmed_lost", totals.confirmed_lost},
                   {"duplicates", totals.duplicates},
                   {"reordered", totals.reordered},
                   {"dead_lettered", totals.dead_lettered},
                   {"not_produced", 0}});
  for (const auto& [name, motion] :
       {std::pair{"moving", Motion::moving}, {"parked", Motion::parked}, {"stuck", Motion::stuck}}) {
    std::uint64_t count = 0;
    for (const auto& [place, motions] : totals.pending) {
      count += motions[motion];
    }
    messages[name] = count;
  }
  return messages;
}

void add_causes(Json& result, const World& world, const Ledger& ledger) {
  const auto& casualties = ledger.totals().casualties;
  std::vector<std::pair<std::pair<Fate, Cause>, Totals::Casualties>> ranked(casualties.begin(), casualties.end());
  std::stable_sort(ranked.begin(), ranked.end(), [](const auto& left, const auto& right) {
    return std::pair(left.first.first, left.second.count) > std::pair(right.first.first, right.second.count);
  });
  result["lost_by_cause"] = Json::object();
  result["failed_by_cause"] = Json::object();
  result["causes"] = Json::array();
  for (const auto& [key, example] : ranked) {
    const auto [fate, cause] = key;
    const std::string fate_name = fate_names.at(static_cast<std::size_t>(fate));
    const CauseText& text = text_of(cause);
    result[fate_name + "_by_cause"][std::string(text.name)] = example.count;
    result["causes"].push_back(
        {{"fate", fate_name},
         {"cause", text.name},
         {"count", example.count},
         {"meaning", text.meaning},
         {"example",
          fmt::format("{}/{}", ledger.names().publishers[ledger.kind(example.kind).publisher], example.number)},
         {"example_queue", ledger.names().queues[example.account]},
         {"example_seconds", to_seconds(example.time)},
         {"prevented_by", remedy_for(world, ledger, fate, cause, example)}});
  }
}

Json describe_pending(const Ledger& ledger) {
  Json places = Json::array();
  for (const auto& [place, motions] : ledger.totals().pending) {
    const auto [site, index] = place;
    places.push_back({{"place", site_names.at(static_cast<std::size_t>(site))},
                      {"name", site <= Site::network ? ledger.names().publishers[index] : ledger.names().queues[index]},
                      {"moving", motions[Motion::moving]},
                      {"parked", motions[Motion::parked]},
                      {"stuck", motions[Motion::stuck]}});
  }
  return places;
}

Json describe_publisher(const Publisher& publisher, const Ledger::Arrivals& arrivals, Time end) {
  const Publisher::Statistics& seen = publisher.statistics();
  const PublisherSpec& spec = publisher.spec();
  const bool confirms = spec.confirm.strategy != Strategy::none;
  const Time finished_at =
      publisher.is_done() ? std::max(seen.last_sent_at, confirms ? seen.last_confirmed_at : arrivals.last) : end;
  const double throughput = per_second(confirms ? seen.confirmed : arrivals.count, seen.first_sent_at, finished_at);
  return {{"strategy", name_of(spec.confirm.strategy)},
          {"throughput", throughput},
          {"offered",
           spec.rate ? spec.rate->per_second : per_second(publisher.produced(), seen.first_sent_at, finished_at)},
          {"confirm_latency_ms", percentiles(seen.confirm_latency)},
          {"wait_ms", percentiles(seen.wait)},
          {"produced", publisher.produced()},
          {"attempts", seen.attempts},
          {"confirmed", seen.confirmed},
          {"nacked", seen.nacked},
          {"returned", seen.returned},
          {"timed_out", seen.timed_out},
          {"gave_up", seen.gave_up}};
}

Json describe_consumer(const Consumer& consumer, const Ledger& ledger) {
  const Consumer::Statistics& seen = consumer.statistics();
  return {{"queue", ledger.names().queues[consumer.account()]},
          {"throughput", per_second(seen.successes, seen.first_delivery_at, seen.last_finished_at)},
          {"handler_calls", seen.calls},
          {"handler_failures", seen.failures},
          {"processed", seen.processed},
          {"latency_ms", percentiles(seen.latency)}};
}

/// Appends without the search for an equal key that makes filling a large ordered object quadratic.
void append(Json& object, const std::string& key, Json value) {
  object.get_ref<Json::object_t&>().emplace_back(key, std::move(value));
}

Json describe_queues(BrokerNode& node) {
  struct State {
    std::uint64_t ready, unacked, max_ready, max_unacked;
  };
  const std::vector<std::string>& names = node.accounts().names();
  std::vector<State> states(names.size());
  node.broker().for_each_queue([&](const core::Queue& queue) {
    State& state = states[node.accounts().of(queue)];
    state = {state.ready + queue.ready(), state.unacked + queue.unacked(),
             std::max(state.max_ready, queue.statistics().max_ready),
             std::max(state.max_unacked, queue.statistics().max_unacked)};
  });
  Json queues = Json::object();
  for (Account account = unrouted + 1; account < names.size(); ++account) {
    const State& state = states[account];
    const Totals::Queue& totals = node.ledger().totals().queues[account];
    Json queue{{"ready", state.ready},
               {"unacked", state.unacked},
               {"max_depth", state.max_ready},
               {"max_unacked", state.max_unacked},
               {"dead_lettered", totals.dead_lettered},
               {"handed_on", totals.handed_on},
               {"duplicates", totals.duplicates},
               {"reordered", totals.reordered}};
    add_fates(queue, totals.fates);
    append(queues, names[account], std::move(queue));
  }
  return queues;
}

Json describe_fault(const Fault& fault) {
  Json strikes = Json::array();
  for (const Fault::Strike& strike : fault.strikes()) {
    strikes.push_back({{"at", to_seconds(strike.at)}, {"for", to_seconds(strike.downtime)}});
  }
  const Exposure& caught = fault.caught();
  const FaultSpec& spec = fault.spec();
  return {{"kind", name_of(spec.kind)},
          {"name", spec.name},
          {"target", spec.target},
          {"fired", fault.fired()},
          {"caught", {{"publishes", caught.publishes}, {"queued", caught.queued}, {"deliveries", caught.deliveries}}},
          {"met_nothing", fault.fired() > 0 && caught.publishes + caught.queued + caught.deliveries == 0},
          {"strikes", std::move(strikes)}};
}

Json describe_timeline(const Timeline& timeline, Time length) {
  constexpr std::array<const char*, Timeline::series_count> names{"produced",   "sent",   "confirmed", "processed",
                                                                  "duplicates", "queued", "lost",      "failed"};
  const std::size_t count =
      std::min(timeline.intervals().size(), static_cast<std::size_t>(length / timeline.interval() + 1));
  Json object{{"interval_seconds", to_seconds(timeline.interval())}};
  for (std::size_t series = 0; series < names.size(); ++series) {
    std::vector<std::int64_t> values(count);
    for (std::size_t index = 0; index < count; ++index) {
      values[index] =
          timeline.intervals()[index][series] + (series == Timeline::queued && index > 0 ? values[index - 1] : 0);
    }
    object[names.at(series)] = values;
  }
  return object;
}

}  // namespace

Json describe_world(World& world) {
  const Scenario& scenario = world.scenario();
  const Ledger& ledger = world.node().ledger();
  Json result{{"format_version", result_format_version},
              {"name", scenario.name},
              {"seed", scenario.seed},
              {"outcome", outcome_names.at(static_cast<std::size_t>(world.outcome()))},
              {"virtual_seconds", to_seconds(world.length())},
              {"messages", describe_messages(ledger.totals())}};
  add_causes(result, world, ledger);
  result["pending_by_place"] = describe_pending(ledger);

  Json publishers = Json::object();
  for (const auto& publisher : world.publishers()) {
    append(
        publishers, publisher->name(),
        describe_publisher(*publisher, ledger.arrivals(static_cast<std::uint32_t>(publishers.size())), world.length()));
  }
  Json consumers = Json::object();
  for (const auto& consumer : world.consumers()) {
    append(consumers, consumer->name(), describe_consumer(*consumer, ledger));
  }
  Json faults = Json::array();
  for (const auto& fault : world.faults()) {
    faults.push_back(describe_fault(*fault));
  }
  Json assumed = Json::object();
  for (const auto& [path, value] : scenario.assumptions) {
    append(assumed, path, value);
  }
  result["publishers"] = std::move(publishers);
  result["consumers"] = std::move(consumers);
  result["queues"] = describe_queues(world.node());
  result["faults"] = std::move(faults);
  result["not_modelled"] = describe_unmodelled(scenario.topology);
  result["assumed"] = std::move(assumed);
  result["notes"] = notes_on(world);
  result["timeline"] = describe_timeline(ledger.timeline(), world.length());
  return result;
}

Json describe_unmodelled(const Topology& topology) {
  Json list = Json::array();
  for (const Topology::Unmodelled& item : topology.unmodelled) {
    list.push_back({{"kind", item.kind}, {"name", item.name}, {"effect", item.effect}});
  }
  return list;
}

}  // namespace brokersim
