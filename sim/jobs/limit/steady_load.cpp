#include "sim/jobs/limit/steady_load.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "sim/formats/output/text.hpp"
#include "sim/jobs/limit/crews.hpp"
#include "sim/results/objection.hpp"
#include "sim/results/trend.hpp"

namespace brokersim::limit {
namespace {

/// Workers that are busy for this share of the time have nothing to spare.
constexpr double saturated = 0.997;
/// Above this share of the capacity, the verdict on a random load can go either way.
constexpr double marginal = 0.97;
/// With fewer arrivals, failures and classes that are drawn at random could keep a queue's workers busy.
constexpr double fewest_arrivals = 300;

bool has_steady_rate(const PublisherSpec& publisher) {
  return publisher.rate && publisher.rate->shape != Arrivals::Shape::ramp &&
         publisher.rate->shape != Arrivals::Shape::recorded;
}

double rate_of(const PublisherSpec& publisher) {
  return publisher.rate ? publisher.rate->mean_per_second(publisher.count.value_or(1000)) : 0;
}

/// In seconds, when a publisher with a rate begins and ends.
std::pair<double, double> span_of(const PublisherSpec& publisher, const Scenario& scenario) {
  const double start = publisher.start.mean() / second;
  const double counted = publisher.count ? start + static_cast<double>(*publisher.count) / rate_of(publisher) : 0;
  const double end = std::max(counted, publisher.until ? publisher.until->mean() / second : 0);
  const double duration = to_seconds(scenario.duration);
  return {start, publisher.count || publisher.until ? std::min(end, duration) : duration};
}

/// A scenario whose heaviest steady load goes on for ever, with as little chance in it as can be.
struct Smoothed {
  explicit Smoothed(Scenario written) : scenario(std::move(written)) {
    const double peak = busiest_moment();
    keep_lasting_faults(peak);
    // Calls that time out and are tried again can keep a downstream overloaded that would otherwise have room.
    is_whole &= scenario.downstreams.empty();
    for (PublisherSpec& publisher : scenario.publishers) {
      if (is_on_at(publisher, peak)) {
        is_random |= publisher.rate->shape == Arrivals::Shape::poisson;
        publisher.rate = Arrivals{.per_second = rate_of(publisher)};
        per_second += publisher.rate->per_second;
        publisher.count.reset();
      } else {
        // A number of messages without a rate, as in a backlog, is no part of the long run.
        is_whole &= !publisher.rate && publisher.count && !publisher.until;
        publisher.count = 0;
      }
      publisher.start = {};
      publisher.until.reset();
    }
    for (ConsumerSpec& consumer : scenario.consumers) {
      is_whole &= has_fixed_capacity(consumer) && consumer.start.mean() < peak * second / 2;
      consumer.start = {};
      smooth(consumer.handler);
      std::ranges::for_each(consumer.class_handlers, [&](HandlerSpec& handler) { smooth(handler); });
    }
  }

  [[nodiscard]] bool is_on_at(const PublisherSpec& publisher, double moment) const {
    return has_steady_rate(publisher) && span_of(publisher, scenario).first < moment &&
           moment <= span_of(publisher, scenario).second;
  }

  [[nodiscard]] double busiest_moment() const {
    std::set<double> ends;
    for (const PublisherSpec& publisher : scenario.publishers) {
      ends.insert(has_steady_rate(publisher) ? span_of(publisher, scenario).second : 0);
    }
    std::pair<double, double> busiest;
    for (const double end : ends) {
      double rate = 0;
      for (const PublisherSpec& publisher : scenario.publishers) {
        rate += is_on_at(publisher, end) ? rate_of(publisher) : 0;
      }
      busiest = std::max(busiest, {rate, end});
    }
    return busiest.second;
  }

  /// A consumer that is gone for good takes its share of the capacity with it. Such faults strike at once.
  void keep_lasting_faults(double peak) {
    const auto lasts = [](const FaultSpec& fault) { return fault.downtime.center >= forever; };
    is_whole &=
        std::ranges::none_of(scenario.faults, [&](const FaultSpec& fault) { return fault.every || lasts(fault); });
    std::erase_if(scenario.faults, [&](const FaultSpec& fault) {
      return !lasts(fault) || fault.every || victim_of(fault.kind) != Victim::consumer || !fault.at ||
             fault.at->mean() > peak * second;
    });
    for (FaultSpec& fault : scenario.faults) {
      fault.at = Distribution{.center = 100 * millisecond};
    }
  }

  void smooth(HandlerSpec& handler) {
    is_random |= !handler.time.is_constant() || handler.failure_rate > 0;
    has_function |= handler.function != nullptr;
    handler.time = {.center = std::llround(std::min(handler.time.mean(), static_cast<double>(longest_span)))};
  }

  Scenario scenario;
  double per_second = 0;
  bool is_random = false;
  bool has_function = false;
  /// Whether all that bears on the capacity in the long run is still there.
  bool is_whole = true;
};

/// Whether a backlog rises by far more than its ups and downs could add up to.
bool rises_steadily(trend::Levels levels, const std::vector<Time>& times) {
  const double rise = trend::rise_in(levels);
  const double slope = rise / static_cast<double>(times.back() - times.front());
  double scatter = 0;
  for (std::size_t index = 1; index < levels.size(); ++index) {
    const double step = trend::rise_in(levels.subspan(index - 1, 2));
    scatter += std::pow(step - slope * static_cast<double>(times[index] - times[index - 1]), 2);
  }
  constexpr double deviations = 4;
  return rise > deviations * std::sqrt(scatter + 1);
}

NamedPaths named_in(const Scenario& scenario) {
  NamedPaths named;
  for (const Expectation& expectation : scenario.expectations.value_or(std::vector<Expectation>{})) {
    const Path& path = expectation.path;
    named.insert(path.size() == 1 && path.front() != "outcome" ? Path{"messages", path.front()} : path);
  }
  return named;
}

/// One run of a smoothed scenario. Its first quarter is left out.
class Measurement {
 public:
  Measurement(const Smoothed& smoothed, const Progress& progress)
      : is_random_(smoothed.is_random),
        is_whole_(smoothed.is_whole),
        named_(named_in(smoothed.scenario)),
        length_(smoothed.scenario.duration),
        world_(smoothed.scenario),
        backlogs_(world_, length_ / 4, length_ - length_ / 4) {
    world_.advance(length_ / 4, progress);
    crews_.emplace(world_);
    world_.advance(length_, progress);
  }

  std::optional<SteadyLoad> worst() {
    std::optional<SteadyLoad> worst;
    // A run that stalls or loops ends early, and is the verdict's to judge.
    if (world_.outcome() != Outcome::time_limit || backlogs_.times().size() < 2) {
      return worst;
    }
    for (const Backlogs::Place& place : backlogs_.places()) {
      const std::optional<SteadyLoad> load = place.feed != nullptr        ? load_of_queue(place)
                                             : place.publisher != nullptr ? load_of_publisher(place)
                                                                          : std::nullopt;
      const auto rank = [](const SteadyLoad& of) { return std::pair(!of.overload.empty(), of.utilisation); };
      if (load && (!worst || rank(*load) > rank(*worst))) {
        worst = load;
      }
    }
    if (worst && worst->overload.empty()) {
      worst->margin = is_random_ ? marginal : saturated;
      worst->is_random = is_random_;
      worst->has_room =
          is_whole_ && !is_filling() && !worst->is_marginal() && std::ranges::all_of(backlogs_.places(), empties);
    }
    return worst;
  }

  /// Whether the run ended before a steady state, as when a delay queue has yet to release its first message.
  [[nodiscard]] bool is_filling() const { return backlogs_.is_filling(); }

  /// The arrivals at the quietest queue whose workers were busy, if they were too few to tell.
  [[nodiscard]] double too_few_arrivals() const { return too_few_arrivals_; }

 private:
  static bool empties(const Backlogs::Place& place) {
    return !std::ranges::all_of(trend::Levels(place.levels).subspan(place.levels.size() / 2),
                                &Backlogs::Level::is_waiting);
  }

  /// How many come for each that leaves. It is finite even if none leaves.
  static double excess_of(trend::Levels levels) {
    return trend::arrivals_in(levels) / std::max(1.0, trend::arrivals_in(levels) - trend::rise_in(levels));
  }

  [[nodiscard]] std::string growth_of(trend::Levels levels) const {
    const double seconds = to_seconds(backlogs_.times().back() - backlogs_.times().front());
    return fmt::format("grows by {} messages a second", rounded(trend::rise_in(levels) / seconds));
  }

  std::optional<SteadyLoad> load_of_queue(const Backlogs::Place& place) {
    const Crew crew = crews_->of(place.feed->account());
    const std::string& queue = world_.cluster().ledger().names().queues[place.feed->account()];
    SteadyLoad load{place.feed->consumer().name(), std::max(crew.busy, crew.prefetch_in_use)};
    const double arrivals = trend::arrivals_in(place.levels);
    const bool is_accepted = accepted_by_progress_of(queue, load.subject)(named_) ||
                             named_.contains({"messages", "dead_lettered"}) ||
                             named_.contains({"queues", queue, "dead_lettered"});
    const bool is_saturated = crew.busy >= saturated && arrivals >= fewest_arrivals;
    const bool grows = rises_steadily(place.levels, backlogs_.times()) ||
                       (is_saturated && trend::rise_in(place.levels) > 2 && place.levels.front().backlog > 0);
    if (grows && crew.has_fixed_capacity) {
      load.utilisation = excess_of(place.levels);
      load.overload = fmt::format("the backlog of queue '{}' {}", queue, growth_of(place.levels));
    } else if (is_saturated && is_random_ && crew.has_fixed_capacity) {
      load.overload = fmt::format("the load of queue '{}' takes all its time, so a backlog never drains", queue);
    } else if (load.utilisation > 0.9 && arrivals > 0) {
      too_few_arrivals_ = std::min(too_few_arrivals_, arrivals);
    }
    load.overload = is_accepted || load.overload.empty()
                        ? ""
                        : fmt::format("consumer '{}' cannot keep up: {}", load.subject, load.overload);
    return load;
  }

  [[nodiscard]] std::optional<SteadyLoad> load_of_publisher(const Backlogs::Place& place) const {
    // The messages of a batch that is filling count as a backlog.
    const Strategy strategy = place.publisher->spec().confirm.strategy;
    const bool may_be_filling = strategy == Strategy::batch || strategy == Strategy::transaction;
    if ((may_be_filling && !place.levels.front().is_waiting) || names_progress(named_) ||
        !rises_steadily(place.levels, backlogs_.times())) {
      return std::nullopt;
    }
    const std::string& name = place.publisher->name();
    return SteadyLoad{name, excess_of(place.levels),
                      fmt::format("publisher '{}' cannot keep up: its backlog {}", name, growth_of(place.levels))};
  }

  bool is_random_;
  bool is_whole_;
  NamedPaths named_;
  Time length_;
  World world_;
  Backlogs backlogs_;
  std::optional<Crews> crews_;
  double too_few_arrivals_ = fewest_arrivals;
};

}  // namespace

std::optional<SteadyLoad> measure_steady_load(const Scenario& scenario, const Progress& progress) {
  constexpr double most_messages = 1'000'000;
  // Connecting, and the pauses of a queue, must be short beside the run.
  constexpr double shortest_seconds = 2;
  Smoothed smoothed(scenario);
  if (smoothed.per_second == 0 || smoothed.has_function || !scenario.changes.empty()) {
    return std::nullopt;
  }
  double messages = std::max(
      {10'000.0, 600 * static_cast<double>(scenario.publishers.size()), shortest_seconds * smoothed.per_second});
  for (bool is_first = true;; is_first = false) {
    const double seconds = std::min(messages, most_messages) / smoothed.per_second;
    smoothed.scenario.duration = static_cast<Time>(std::clamp(seconds, 0.01, to_seconds(longest_span)) * second);
    Measurement measurement(smoothed, progress);
    std::optional<SteadyLoad> load = measurement.worst();
    const double longer =
        std::max(fewest_arrivals / measurement.too_few_arrivals(), measurement.is_filling() ? 4.0 : 1);
    if (!is_first || !load || !load->overload.empty() || longer <= 1) {
      return load;
    }
    messages *= 1.2 * longer;
  }
}

double expected_messages(const Scenario& scenario) {
  double messages = 0;
  for (const PublisherSpec& publisher : scenario.publishers) {
    if (publisher.rate) {
      const auto [start, end] = span_of(publisher, scenario);
      messages += std::max(0.0, end - start) * rate_of(publisher);
    } else {
      messages += static_cast<double>(publisher.count.value_or(0));
    }
  }
  return messages;
}

}  // namespace brokersim::limit
