#include "sim/results/probe.hpp"

#include "sim/results/trend.hpp"

namespace brokersim {
namespace {

constexpr double telling_periods = 8;
constexpr double fewest_periods = 4;

/// Whether something other than speed may limit this place's backlog, as when messages left it unfinished.
bool spills(const Backlogs::Place& place, const Totals& totals) {
  if (place.feed == nullptr) {
    // The prefetch of its callers is what limits the backlog of a downstream.
    return place.downstream != nullptr || place.publisher->statistics().gave_up > 0;
  }
  const Totals::Queue& queue = totals.queues[place.feed->account()];
  return queue.shed + queue.fates[Fate::lost] + queue.fates[Fate::failed] > 0;
}

/// Nothing unless the backlog keeps growing, from the first sample on or from the middle.
std::optional<double> growth_of(const Backlogs& backlogs, const Backlogs::Place& place, bool may_spill,
                                bool is_long_enough) {
  const std::vector<Time>& times = backlogs.times();
  for (const std::size_t first : {std::size_t{0}, times.size() / 2}) {
    const trend::Levels levels = trend::Levels(place.levels).subspan(first);
    const bool is_clear = trend::clearly_grows(levels);
    if (trend::keeps_growing(levels, may_spill && first == 0) && (is_clear || (is_long_enough && first == 0))) {
      // A limit may stop the growth later, so the start of it is what counts then.
      const std::size_t count = may_spill && !is_clear ? levels.size() / 4 + 1 : levels.size();
      return trend::rise_in(levels.first(count)) / to_seconds(times[first + count - 1] - times[first]);
    }
  }
  return std::nullopt;
}

/// Under an alarm that the queues raise, the backlog moves to and fro between them and the publishers, and only the sum
/// grows steadily. It counts for the publisher that holds most.
Growths growth_behind_alarm(const Backlogs& backlogs) {
  const std::vector<Backlogs::Place>& places = backlogs.places();
  Backlogs::Place sum{.levels = std::vector<Backlogs::Level>(backlogs.times().size())};
  std::optional<std::size_t> fullest;
  for (std::size_t index = 0; index < places.size() && !sum.levels.empty(); ++index) {
    const std::vector<Backlogs::Level>& levels = places[index].levels;
    for (std::size_t sample = 0; sample < levels.size(); ++sample) {
      sum.levels[sample].backlog += levels[sample].backlog;
      sum.levels[sample].arrivals += levels[sample].arrivals;
    }
    if (places[index].publisher != nullptr &&
        (!fullest || levels.back().backlog > places[*fullest].levels.back().backlog)) {
      fullest = index;
    }
  }
  const std::optional<double> growth = growth_of(backlogs, sum, false, false);
  return fullest && growth ? Growths{{*fullest, {*growth, true}}} : Growths{};
}

}  // namespace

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

Probe::Probe(World& world, const Backlogs& backlogs, Time moment, const std::set<std::size_t>& loads, bool is_brief)
    : world_(world),
      backlogs_(backlogs),
      moment_(moment),
      is_brief_(is_brief),
      scenario_(world.scenario()),
      healed_(moment),
      shortest_(to_seconds(moment)) {
  keep_up(loads);
  const double most_messages = is_brief ? 50'000 : 3'000'000;
  longest_ = std::clamp(most_messages / messages_per_second_, to_seconds(moment), to_seconds(longest_span));
  keep_recurring_faults();
  // What counts is whether the system keeps up once all steps are done.
  for (const Change& step : world.changes().steps()) {
    if (step.ended_at() != never) {
      healed_ = std::max(healed_, step.ended_at() + recovery_from(step.spec().downtime, scenario_));
    }
  }
}

void Probe::keep_up(const std::set<std::size_t>& loads) {
  for (std::size_t index = 0; index < scenario_.publishers.size(); ++index) {
    PublisherSpec& spec = scenario_.publishers[index];
    const Publisher& publisher = world_.publishers()[index];
    if (loads.contains(index)) {
      const std::uint64_t issued = publisher.workload().issued();
      messages_per_second_ +=
          spec.rate ? spec.rate->mean_per_second(issued) : static_cast<double>(issued) / to_seconds(world_.now());
      const bool has_bursts = spec.rate && spec.rate->shape == Arrivals::Shape::burst;
      shortest_ = std::max(shortest_, has_bursts ? telling_periods * to_seconds(spec.rate->span.center) : 0);
      spec.count.reset();
      spec.until.reset();
    } else if (publisher.start_time() > moment_) {
      spec.count = 0;
      spec.until.reset();
    }
  }
}

// A fault goes on if it recurs for ever, and often enough for the probe to see several strikes.
void Probe::keep_recurring_faults() {
  for (std::size_t index = 0; index < scenario_.faults.size(); ++index) {
    FaultSpec& fault = scenario_.faults[index];
    if (fault.every && !fault.count && !fault.until && fewest_periods * to_seconds(fault.every->center) <= longest_) {
      const Time period = fault.every->center;
      shortest_ = std::max(shortest_, telling_periods * to_seconds(period));
      // No real fault keeps exact step with a client's timers, and meets the same resend again and again.
      if (fault.every->is_constant()) {
        fault.every = {Distribution::Kind::uniform, period - period / 20, static_cast<double>(period) * 1.05};
      }
      continue;
    }
    std::uint64_t& count = fault.count.emplace(0);
    for (const Fault::Strike& strike : world_.faults()[index].strikes()) {
      if (strike.at <= moment_) {
        const Time downtime = strike.downtime < forever ? strike.downtime : 0;
        healed_ = std::max(healed_, strike.at + downtime + recovery_from(downtime, scenario_));
        ++count;
      }
    }
  }
}

double Probe::time_for(double arrivals, const std::set<std::size_t>& doubts) const {
  constexpr double longest_stretching = 1000;
  double seconds = shortest_;
  for (const std::size_t index : doubts) {
    const double seen = trend::arrivals_in(backlogs_.between(backlogs_.places()[index], 0, moment_));
    seconds = std::max(seconds, to_seconds(moment_) * std::min(arrivals / (seen + 1), longest_stretching));
  }
  return std::min(seconds, longest_);
}

Growths Probe::run(std::set<std::size_t> doubts, bool is_filling, const Progress& progress) {
  constexpr double step = 16;
  constexpr double most_messages_to_fill = 500'000;
  if (to_seconds(healed_ - moment_) > longest_ || shortest_ * fewest_periods / telling_periods > longest_) {
    return {};
  }
  // Most doubts end long before chance has ceased to matter, so a short run comes first.
  double seconds = time_for(trend::telling_arrivals / step / step, doubts);
  if (is_filling) {
    seconds = std::max(seconds,
                       std::min({step * to_seconds(moment_), most_messages_to_fill / messages_per_second_, longest_}));
  }
  Growths growths;
  for (bool is_first = true;; is_first = false) {
    const auto window = static_cast<Time>(seconds * second);
    scenario_.duration = std::min(healed_ + window, longest_span);
    World longer(scenario_);
    const Backlogs later(longer, healed_, window / 2);
    longer.run(progress);

    const bool has_watermark =
        scenario_.broker.memory_alarm || scenario_.broker.disk_alarm || scenario_.broker.resources.is_given();
    const bool met_alarm = has_watermark && longer.cluster().alarms().times_raised() > 0;
    if (Growths behind_alarm = met_alarm ? growth_behind_alarm(later) : Growths{}; !behind_alarm.empty()) {
      return behind_alarm;
    }

    // While one place works off its backlog, the next gets more than the load, and may grow for a time.
    const std::vector<Backlogs::Place>& places = later.places();
    const bool is_longest = seconds >= longest_;
    const bool is_catching_up = later.is_catching_up(healed_, scenario_.duration, is_longest);
    const bool is_long_enough = seconds >= time_for(trend::telling_arrivals, doubts);
    for (std::size_t index = 0; index < places.size() && !is_catching_up; ++index) {
      const bool may_spill = spills(places[index], longer.cluster().ledger().totals());
      const bool is_telling = is_long_enough && !is_brief_ && doubts.contains(index);
      if (const auto growth = growth_of(later, places[index], may_spill, is_telling)) {
        growths.try_emplace(index, Growth{*growth, met_alarm});
      }
      if (growths.contains(index) || is_telling || trend::has_room(places[index].levels)) {
        doubts.erase(index);
      } else if (is_first && is_filling && trend::may_grow(places[index].levels)) {
        doubts.insert(index);
      }
    }
    if (is_longest || (!is_catching_up && (doubts.empty() || (is_brief_ && is_long_enough)))) {
      return growths;
    }
    const double wanted = is_catching_up ? longest_ : time_for(trend::telling_arrivals, doubts);
    seconds = std::clamp(wanted, seconds, step * seconds);
  }
}

}  // namespace brokersim
