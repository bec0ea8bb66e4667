#include "sim/results/overload.hpp"

#include <fmt/format.h>

#include <cmath>

#include "sim/formats/output/text.hpp"

namespace brokersim {
namespace {

using Level = Backlogs::Level;
using Levels = std::span<const Level>;

/// After this many arrivals, a queue at 97% of its capacity has all but surely been empty again.
constexpr double telling_arrivals = 40'000;
constexpr double most_probed_messages = 3'000'000;

/// The lowest backlog, which bursts and short outages do not move.
double floor_of(Levels levels) {
  const auto lowest = std::min_element(
      levels.begin(), levels.end(), [](const Level& left, const Level& right) { return left.backlog < right.backlog; });
  return lowest != levels.end() ? static_cast<double>(lowest->backlog) : 0;
}

Levels quarter(Levels levels, std::size_t index) {
  const std::size_t first = levels.size() * index / 4;
  return levels.subspan(first, levels.size() * (index + 1) / 4 - first);
}

double arrivals_in(Levels levels) {
  return levels.empty() ? 0 : static_cast<double>(levels.back().arrivals - levels.front().arrivals);
}

double rise_in(Levels levels) {
  return levels.empty() ? 0 : static_cast<double>(levels.back().backlog) - static_cast<double>(levels.front().backlog);
}

/// Whether the backlog rises throughout, and by more than random arrivals and handler times could explain.
bool clearly_grows(Levels levels) {
  for (std::size_t index = 1; index < 4; ++index) {
    if (floor_of(quarter(levels, index)) <= floor_of(quarter(levels, index - 1))) {
      return false;
    }
  }
  constexpr double deviations = 5;
  return rise_in(levels) > deviations * std::sqrt(2 * arrivals_in(levels) + 1);
}

bool is_above(double backlog, double earlier) { return backlog > earlier + 2 + 2 * std::sqrt(earlier); }

/// Whether the backlog soon leaves its first level behind for good, and goes on rising. If the place `spills`, a limit
/// or a TTL may have stopped the rise, and it is enough that the backlog does not fall.
bool keeps_growing(Levels levels, bool spills) {
  if (levels.size() < 4 ||
      !is_above(floor_of(levels.subspan(levels.size() / 4)), static_cast<double>(levels.front().backlog))) {
    return false;
  }
  const double early = floor_of(quarter(levels, 1));
  const double late = floor_of(quarter(levels, 3));
  return spills ? late > early - 4 * std::sqrt(early) : is_above(late, early);
}

/// Whether messages have left this place by any way other than being finished.
bool spills(const Backlogs::Place& place, const Totals& totals) {
  if (place.consumer == nullptr) {
    return place.publisher != nullptr && place.publisher->statistics().gave_up > 0;
  }
  const Totals::Queue& queue = totals.queues[place.consumer->account()];
  return queue.dead_lettered + queue.fates[Fate::lost] + queue.fates[Fate::failed] > 0;
}

/// The share of the later half of the samples in which messages had to wait.
double share_of_waiting(Levels levels) {
  const Levels half = levels.subspan(levels.size() / 2);
  const auto waits = std::count_if(half.begin(), half.end(), std::mem_fn(&Level::is_waiting));
  return static_cast<double>(waits) / static_cast<double>(std::max<std::size_t>(half.size(), 1));
}

bool ends_higher(Levels levels) {
  return levels.size() > 4 && floor_of(levels.last(4)) > floor_of(levels.subspan(1)) + 1;
}

/// A place where messages mostly wait can be overloaded and still end a short run with no backlog.
bool may_grow(Levels levels) {
  return ends_higher(levels) || (share_of_waiting(levels) > 0.5 && arrivals_in(levels) < telling_arrivals);
}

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

/// For how long after a fault a backlog may still grow, while TCP backs off, a leader is elected and clients reconnect.
Time recovery_from(Time downtime, const Scenario& scenario) {
  Time reconnecting = 0;
  const auto wait_for = [&](const ClientSpec& client) {
    const Time first = client.first_reconnect_after ? client.first_reconnect_after->center : 0;
    reconnecting = std::max(reconnecting, first + 3 * client.reconnect_interval.center);
  };
  std::for_each(scenario.publishers.begin(), scenario.publishers.end(), wait_for);
  std::for_each(scenario.consumers.begin(), scenario.consumers.end(), wait_for);
  constexpr Time longest_backoff = 2 * minute;
  constexpr Time longest_election = 8 * second;
  constexpr Time handshake_round_trips = 10;
  return std::min(downtime, longest_backoff) + (scenario.broker.nodes > 1 ? longest_election : 0) +
         std::min(reconnecting, day) + handshake_round_trips * std::min(scenario.network.rtt.center, day);
}

bool recurs_for_ever(const FaultSpec& fault) { return fault.every && !fault.count && !fault.until; }

Objection objection_to(const Backlogs::Place& place, double growth, const Ledger& ledger) {
  Objection objection{.kind = Objection::Kind::overload,
                      .path = {"messages", "pending"},
                      .expected = "no backlog that keeps growing",
                      .is_also_accepted_by = names_progress};
  const std::string grows = fmt::format("grows by {} messages a second", rounded(growth));
  if (place.consumer != nullptr) {
    const std::string& queue = ledger.names().queues[place.consumer->account()];
    objection.subject = place.consumer->name();
    objection.text =
        fmt::format("consumer '{}' cannot keep up: the backlog of queue '{}' {}", objection.subject, queue, grows);
    objection.is_also_accepted_by = accepted_by_progress_of(queue, objection.subject);
  } else {
    objection.subject = place.publisher != nullptr ? place.publisher->name() : place.downstream->name();
    objection.text = fmt::format("{} '{}' cannot keep up: its backlog {}",
                                 place.publisher != nullptr ? "publisher" : "downstream", objection.subject, grows);
  }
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

Scenario OverloadWatch::kept_up(Time moment, const std::set<std::size_t>& loads) const {
  Scenario scenario = world_.scenario();
  for (std::size_t index = 0; index < scenario.faults.size(); ++index) {
    FaultSpec& fault = scenario.faults[index];
    const std::vector<Fault::Strike>& strikes = world_.faults()[index].strikes();
    if (!recurs_for_ever(fault)) {
      fault.count = std::count_if(strikes.begin(), strikes.end(), [&](const auto& each) { return each.at <= moment; });
    } else if (const Time period = fault.every->center; fault.every->is_constant()) {
      // The period is varied, since no real fault keeps exact step with a client's timers and hits the same resend
      // every time.
      fault.every = {Distribution::Kind::uniform, period - period / 20, static_cast<double>(period) * 1.05};
    }
  }
  for (std::size_t index = 0; index < scenario.publishers.size(); ++index) {
    PublisherSpec& publisher = scenario.publishers[index];
    if (loads.contains(index) || world_.publishers()[index].start_time() > moment) {
      publisher.count = loads.contains(index) ? std::nullopt : std::optional<std::uint64_t>(0);
      publisher.until.reset();
    }
  }
  return scenario;
}

Time OverloadWatch::healed_after(Time moment) const {
  Time healed = moment;
  for (const Fault& fault : world_.faults()) {
    for (const Fault::Strike& strike : fault.strikes()) {
      if (!recurs_for_ever(fault.spec()) && strike.at <= moment) {
        const Time downtime = strike.downtime < forever ? strike.downtime : 0;
        healed = std::max(healed, strike.at + downtime + recovery_from(downtime, world_.scenario()));
      }
    }
  }
  return healed;
}

void OverloadWatch::probe(Time moment, const std::set<std::size_t>& loads, std::set<std::size_t> doubts,
                          const Progress& progress) {
  double per_second = 0;
  for (const std::size_t index : loads) {
    const Publisher& publisher = world_.publishers()[index];
    const std::uint64_t issued = publisher.workload().issued();
    per_second += publisher.spec().rate ? publisher.spec().rate->mean_per_second(issued)
                                        : static_cast<double>(issued) / to_seconds(world_.now());
  }
  const double affordable =
      std::min(most_probed_messages / (has_failed_ ? 64 : 1) / per_second, to_seconds(longest_span) / 2);
  const Time healed = healed_after(moment);
  Scenario scenario = kept_up(moment, loads);
  double shortest = to_seconds(moment);
  for (const FaultSpec& fault : scenario.faults) {
    constexpr double telling_strikes = 16;
    shortest = std::max(
        shortest, recurs_for_ever(fault) ? to_seconds(std::min(fault.every->center, moment)) * telling_strikes : 0);
  }

  // Short probes come first, since they resolve most doubts.
  Time window = 0;
  for (const double arrivals : {telling_arrivals / 256, telling_arrivals / 16, telling_arrivals}) {
    double seconds = shortest;
    for (const std::size_t index : doubts) {
      constexpr double longest_stretching = 1000;
      const double seen = arrivals_in(backlogs_.between(backlogs_.places()[index], 0, moment));
      seconds = std::max(seconds, to_seconds(moment) * std::min(arrivals / (seen + 1), longest_stretching));
    }
    const bool is_last = arrivals == telling_arrivals && !has_failed_;
    const Time wanted = std::max(moment, static_cast<Time>(std::min(seconds, affordable) * second));
    if (doubts.empty() || to_seconds(healed - moment) > affordable || (wanted <= window && !is_last)) {
      continue;
    }
    window = wanted;
    scenario.duration = std::min(healed + window, longest_span);
    World longer(scenario);
    const Backlogs later(longer, healed, window / 2);
    longer.run(progress);
    for (std::size_t index = 0; index < later.places().size(); ++index) {
      const Backlogs::Place& place = later.places()[index];
      const Levels levels = place.levels;
      const bool grows = keeps_growing(levels, spills(place, longer.cluster().ledger().totals())) &&
                         (is_last || clearly_grows(levels));
      if (grows && counts(backlogs_.places()[index], moment)) {
        const std::size_t looks = clearly_grows(levels) ? levels.size() : levels.size() / 4 + 1;
        growths_.try_emplace(index, rise_in(levels.first(looks)) / to_seconds(later.times()[looks - 1] - healed));
      }
      constexpr double seldom = 0.6;
      const bool has_room =
          arrivals_in(levels) > telling_arrivals / 32 && share_of_waiting(levels) < seldom && !ends_higher(levels);
      if (grows || has_room) {
        doubts.erase(index);
      }
    }
  }
}

Objections OverloadWatch::judge(bool has_failed, const Progress& progress) {
  has_failed_ = has_failed;
  if (world_.outcome() == Outcome::stalled || world_.outcome() == Outcome::livelock) {
    return {};
  }
  const std::vector<Backlogs::Place>& places = backlogs_.places();
  std::set<std::size_t> probed;
  for (const Time moment : moments()) {
    // A publisher without a rate fills a queue as fast as it can, so its backlog says nothing of a load that ends.
    bool is_only_paced = true;
    for (std::size_t index = 0; index < world_.publishers().size() && moment < world_.now(); ++index) {
      const Publisher& publisher = world_.publishers()[index];
      is_only_paced &= publisher.workload().is_paced() || publisher.statistics().last_sent_at < moment / 2;
    }
    const bool is_plain = is_only_paced && !was_disturbed(moment / 2, moment);
    std::set<std::size_t> doubts;
    for (std::size_t index = 0; index < places.size(); ++index) {
      if (growths_.contains(index) || !counts(places[index], moment)) {
        continue;
      }
      const Time stretch = moment / 4;
      const Levels latest = backlogs_.between(places[index], moment - stretch, moment);
      const Levels all = backlogs_.between(places[index], 0, moment);
      if (is_plain && clearly_grows(latest)) {
        const auto last = backlogs_.times().begin() + static_cast<std::ptrdiff_t>(all.size()) - 1;
        growths_[index] =
            rise_in(latest) / to_seconds(*last - *(last + 1 - static_cast<std::ptrdiff_t>(latest.size())));
      } else if (may_grow(all)) {
        doubts.insert(index);
      }
    }
    if (doubts.empty()) {
      continue;
    }
    if (const std::set<std::size_t> loads = steady_loads_at(moment);
        !std::includes(probed.begin(), probed.end(), loads.begin(), loads.end())) {
      probed.insert(loads.begin(), loads.end());
      probe(moment, loads, std::move(doubts), progress);
    }
  }

  std::vector<std::pair<std::size_t, double>> ranked(growths_.begin(), growths_.end());
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const auto& left, const auto& right) { return left.second > right.second; });
  Objections objections;
  for (const auto& [index, growth] : ranked) {
    objections.push_back(objection_to(places[index], growth, world_.cluster().ledger()));
  }
  return objections;
}

}  // namespace brokersim
