#include "sim/results/overload.hpp"

#include <fmt/format.h>

#include "sim/formats/output/text.hpp"
#include "sim/results/trend.hpp"

namespace brokersim {
namespace {

using trend::rise_in;

/// The length of the shortest load, so that every load is sampled often enough.
Time shortest_load(const Scenario& scenario) {
  double seconds = to_seconds(scenario.duration);
  for (const PublisherSpec& publisher : scenario.publishers) {
    if (publisher.rate && (publisher.count || publisher.until)) {
      const std::uint64_t count = publisher.count.value_or(0);
      seconds = std::min(seconds, std::max(static_cast<double>(count) / publisher.rate->mean_per_second(count),
                                           publisher.until ? to_seconds(publisher.until->center) : 0));
    }
  }
  return std::max(static_cast<Time>(seconds * second), 10 * millisecond);
}

bool has_lost_a_channel(const Feed& feed) {
  bool has_lost = false;
  feed.consumer().for_each_subscription(
      [&](const Subscription& subscription) { has_lost |= subscription.has_left(feed); });
  return has_lost;
}

/// `symptom` says what the place's backlog does.
Objection objection_to(const Backlogs::Place& place, const Ledger& ledger, const std::string& symptom) {
  Objection objection{.kind = Objection::Kind::overload,
                      .path = {"messages", "pending"},
                      .expected = "no backlog that keeps growing",
                      .is_also_accepted_by = names_progress};
  const char* role = place.feed != nullptr ? "consumer" : place.publisher != nullptr ? "publisher" : "downstream";
  objection.subject = place.feed != nullptr        ? place.feed->consumer().name()
                      : place.publisher != nullptr ? place.publisher->name()
                                                   : place.downstream->name();
  objection.text = fmt::format("{} '{}' cannot keep up: {}", role, objection.subject, symptom);
  if (place.feed != nullptr) {
    objection.is_also_accepted_by =
        accepted_by_progress_of(ledger.names().queues[place.feed->account()], objection.subject);
  }
  return objection;
}

Objection objection_to_growth(const Backlogs::Place& place, const Ledger& ledger, Growth growth) {
  const std::string grows = fmt::format("grows by {} messages a second", rounded(growth.per_second));
  if (place.feed != nullptr) {
    const std::string& queue = ledger.names().queues[place.feed->account()];
    return objection_to(place, ledger, fmt::format("the backlog of queue '{}' {}", queue, grows));
  }
  Objection objection = objection_to(place, ledger, "its backlog " + grows);
  if (place.publisher != nullptr && growth.met_alarm) {
    objection.text = fmt::format(
        "the consumers cannot keep up: full queues raise a resource alarm, so the backlog of publisher '{}' {}",
        objection.subject, grows);
  }
  return objection;
}

Objection objection_to_shedding(const Backlogs::Place& place, const Ledger& ledger, trend::Shedding shedding) {
  const std::string& queue = ledger.names().queues[place.feed->account()];
  Objection objection = objection_to(
      place, ledger,
      fmt::format("queue '{}' stays full, and dead-letters {} messages unhandled while the last {} come in", queue,
                  grouped(shedding.shed), grouped(shedding.arrivals)));
  objection.is_also_accepted_by = [queue, otherwise = objection.is_also_accepted_by](const NamedPaths& named) {
    return named.contains({"messages", "dead_lettered"}) || named.contains({"queues", queue, "dead_lettered"}) ||
           otherwise(named);
  };
  return objection;
}

}  // namespace

OverloadWatch::OverloadWatch(World& world, bool load_must_be_sustained)
    : world_(world),
      load_must_be_sustained_(load_must_be_sustained),
      backlogs_(world, 0, shortest_load(world.scenario())) {}

std::set<Time> OverloadWatch::moments() const {
  std::set<Time> moments;
  const std::vector<Time>& times = backlogs_.times();
  for (std::size_t index = 0; index < world_.publishers().size(); ++index) {
    const std::size_t looks = backlogs_.looks_under_load()[index];
    if (world_.publishers()[index].workload().is_paced() && looks > 1) {
      moments.insert(times[looks - 1]);
    }
  }
  if (world_.outcome() == Outcome::time_limit && times.size() > 1) {
    moments.insert(times.back());
  }
  return moments;
}

// Whether growth at this place and moment counts as an overload. A single run may work off the backlog of a load that
// has ended, unless that would take longer than both an hour and the run so far.
bool OverloadWatch::counts(const Backlogs::Place& place, Time moment) const {
  const Time end = backlogs_.times().back();
  if (load_must_be_sustained_ || world_.outcome() != Outcome::time_limit || moment == end) {
    return load_must_be_sustained_ || world_.outcome() == Outcome::time_limit;
  }
  const double drained_per_second = -rise_in(backlogs_.between(place, moment, end)) / to_seconds(end - moment);
  const auto left = static_cast<double>(place.levels.back().backlog);
  return left > 0 && left > drained_per_second * to_seconds(std::max(end, hour));
}

bool OverloadWatch::was_disturbed(Time from, Time to) const {
  for (const Change& step : world_.changes().steps()) {
    if (step.began_at() <= to && step.ended_at() >= from - recovery_from(step.spec().downtime, world_.scenario())) {
      return true;
    }
  }
  return std::any_of(world_.faults().begin(), world_.faults().end(), [&](const Fault& fault) {
    return fault.fired() > 0 && fault.strikes().front().at <= to &&
           fault.over_at() + recovery_from(fault.strikes().back().downtime, world_.scenario()) >= from;
  });
}

std::set<std::size_t> OverloadWatch::steady_loads_at(Time moment) const {
  std::set<std::size_t> loads;
  for (std::size_t index = 0; index < world_.publishers().size(); ++index) {
    const PublisherSpec& spec = world_.publishers()[index].spec();
    const std::size_t looks = backlogs_.looks_under_load()[index];
    const bool is_steady = spec.rate ? spec.rate->shape != Arrivals::Shape::recorded : !spec.count && !spec.until;
    if (is_steady && looks > 0 && backlogs_.times()[looks - 1] >= moment &&
        world_.publishers()[index].start_time() <= moment) {
      loads.insert(index);
    }
  }
  return loads;
}

std::set<std::size_t> OverloadWatch::examine(Time moment, bool can_probe) {
  // A publisher without a rate fills a queue as fast as it can, so its backlog says nothing of a load that ends.
  bool is_plain = !was_disturbed(moment / 2, moment);
  bool has_bursts = false;
  for (const Publisher& publisher : world_.publishers()) {
    const std::optional<Arrivals>& rate = publisher.spec().rate;
    is_plain &= rate || moment == world_.now() || publisher.statistics().last_sent_at < moment / 2;
    has_bursts |= rate && rate->shape == Arrivals::Shape::burst;
  }
  const Time from = moment - moment / 4;
  const bool speaks_for_itself =
      is_plain && !backlogs_.is_catching_up(from, moment) && (!can_probe || (!has_bursts && !was_disturbed(0, moment)));
  std::set<std::size_t> doubts;
  for (std::size_t index = 0; index < backlogs_.places().size(); ++index) {
    const Backlogs::Place& place = backlogs_.places()[index];
    if (growths_.contains(index) || shedding_.contains(index) || !counts(place, moment)) {
      continue;
    }
    const trend::Levels latest = backlogs_.between(place, from, moment);
    const trend::Levels all = backlogs_.between(place, 0, moment);
    if (speaks_for_itself && trend::clearly_grows(latest)) {
      const Time began = backlogs_.times()[all.size() - latest.size()];
      growths_[index] = {rise_in(latest) / to_seconds(backlogs_.times()[all.size() - 1] - began),
                         world_.cluster().alarms().times_raised() > 0 && !was_disturbed(0, world_.now())};
    } else if (const auto shedding = is_plain && !has_bursts ? trend::shedding_in(all) : std::nullopt) {
      shedding_[index] = *shedding;
    } else if (trend::may_grow(all)) {
      doubts.insert(index);
    }
  }
  return doubts;
}

Objections OverloadWatch::judge(bool has_failed, bool load_has_room, const Progress& progress) {
  if (world_.outcome() == Outcome::stalled || world_.outcome() == Outcome::livelock) {
    return {};
  }
  const std::vector<Backlogs::Place>& places = backlogs_.places();
  const bool is_settled = load_has_room && std::ranges::none_of(world_.feeds(), has_lost_a_channel);
  std::set<std::size_t> probed;
  for (const Time moment : moments()) {
    const std::set<std::size_t> loads = steady_loads_at(moment);
    std::set<std::size_t> doubts = examine(moment, !loads.empty());
    const bool is_filling = moment == world_.now() && growths_.empty() && !has_failed && backlogs_.is_filling();
    if (is_settled || (doubts.empty() && !is_filling) ||
        std::includes(probed.begin(), probed.end(), loads.begin(), loads.end())) {
      continue;
    }
    probed.insert(loads.begin(), loads.end());
    Probe probe(world_, backlogs_, moment, loads, has_failed);
    for (const auto& [index, growth] : probe.run(std::move(doubts), is_filling, progress)) {
      if (counts(places[index], moment) && !shedding_.contains(index)) {
        growths_.try_emplace(index, growth);
      }
    }
  }

  std::vector<std::pair<std::size_t, Growth>> ranked(growths_.begin(), growths_.end());
  // A slow downstream comes first, since it is what holds its callers up.
  const auto rank = [&](const auto& of) {
    return std::pair(places[of.first].downstream != nullptr, of.second.per_second);
  };
  std::stable_sort(ranked.begin(), ranked.end(),
                   [&](const auto& left, const auto& right) { return rank(left) > rank(right); });
  const Ledger& ledger = world_.cluster().ledger();
  Objections objections;
  objections.reserve(ranked.size() + shedding_.size());
  for (const auto& [index, growth] : ranked) {
    objections.push_back(objection_to_growth(places[index], ledger, growth));
  }
  for (const auto& [index, shedding] : shedding_) {
    objections.push_back(objection_to_shedding(places[index], ledger, shedding));
  }
  return objections;
}

}  // namespace brokersim
