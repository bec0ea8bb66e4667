#include "sim/jobs/sweep/compare.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "sim/formats/output/format_version.hpp"
#include "sim/formats/output/json_object.hpp"
#include "sim/results/plot_data.hpp"
#include "sim/results/verdict.hpp"

namespace brokersim {
namespace {

struct Variant {
  std::string label;
  Source source;
};

DocumentNode scalar(std::string text, const std::string& origin = "compare") {
  return {.kind = DocumentNode::Kind::scalar,
          .text = std::move(text),
          .where = {std::make_shared<const std::string>(origin)}};
}

DocumentNode time_node(Time time) { return scalar(fmt::format("{}ns", time)); }

/// The time from a load's first message to its last, as they fall due with this seed.
double seconds_of_load(const Arrivals& rate, std::uint64_t count, Dice dice) {
  constexpr std::uint64_t most_followed = 100'000;
  if (count > most_followed) {
    return static_cast<double>(count) / rate.mean_per_second(count);
  }
  double seconds = 0;
  for (std::uint64_t index = 0; index < count; ++index) {
    seconds = rate.seconds_of(index, seconds, dice);
  }
  return seconds;
}

Time time_of(double seconds) {
  return static_cast<Time>(std::min(seconds * second, static_cast<double>(longest_span)));
}

/// What a publisher has to send, whatever its strategy.
struct Load {
  const PublisherSpec& spec;
  Time start;
  /// No strategy has sent its last message sooner. `never` if the publisher goes on to the end.
  Time earliest_finish;
};

std::vector<Load> loads_of(const Scenario& scenario) {
  std::vector<Load> loads;
  const World unrun(scenario);
  for (const Publisher& publisher : unrun.publishers()) {
    const PublisherSpec& spec = publisher.spec();
    Time finish = spec.until ? spec.until->center : never;
    if (spec.count) {
      const double least_seconds = static_cast<double>(*spec.count) *
                                   scenario.broker.profile.parameters.least_per_message() * to_seconds(microsecond);
      finish = publisher.start_time() +
               time_of(spec.rate ? seconds_of_load(*spec.rate, *spec.count, publisher.dice()) : least_seconds);
    }
    loads.push_back({spec, publisher.start_time(), finish});
  }
  return loads;
}

/// Such as "Publisher 'shop'" or "Publisher 'shop', like 99 more,".
std::string publishers_in_words(const std::set<std::string>& names) {
  return fmt::format("Publisher '{}'{}", *names.begin(),
                     names.size() > 1 ? fmt::format(", like {} more,", names.size() - 1) : "");
}

/// The times of the first and the last strike; `never` without any.
struct Strikes {
  Time first = never;
  Time last = never;
};

/// Ends each recurring fault early, so that slow strategies meet no more strikes than fast ones.
Strikes bound_faults(Source& source, const Scenario& scenario, const std::vector<Load>& loads,
                     std::vector<std::string>& notes) {
  Time horizon = 0;
  for (const Load& load : loads) {
    horizon = std::max(horizon, std::min(load.earliest_finish, scenario.duration));
  }
  // Each fault gets its first strike, and a fault with a count gets all its strikes.
  for (std::size_t index = 0; index < scenario.faults.size(); ++index) {
    for (FaultSchedule schedule(scenario, index); schedule.next() != never; schedule.advance()) {
      horizon = std::max(horizon, schedule.next());
      if (!scenario.faults[index].count) {
        break;
      }
    }
  }
  Strikes strikes;
  for (std::size_t index = 0; index < scenario.faults.size(); ++index) {
    FaultSchedule schedule(scenario, index);
    for (; schedule.next() <= horizon; schedule.advance()) {
      strikes = {std::min(strikes.first, schedule.next()),
                 strikes.last == never ? schedule.next() : std::max(strikes.last, schedule.next())};
    }
    if (schedule.next() != never) {
      source.set({"faults", std::to_string(index), "until"}, time_node(horizon));
      notes.push_back(
          fmt::format("faults[{}] ends at {:.4g} s, so that slow strategies meet no more strikes than fast ones.",
                      index, to_seconds(horizon)));
    }
  }
  return strikes;
}

/// How long each publisher without a rate takes, by name, if it is done before the first strike. Only a run can tell.
std::map<std::string, Time> rehearse(const Source& source, Time first_strike, const Progress& progress) {
  Scenario calm = read_scenario(source);
  calm.faults.clear();
  calm.duration = first_strike + second;
  World world(calm);
  world.run(progress);
  const Json result = describe_world(world, Detail::speeds);
  std::map<std::string, Time> spans;
  for (const Publisher& publisher : world.publishers()) {
    if (publisher.spec().backlog_of) {
      break;
    }
    const double per_second = result["publishers"][publisher.name()]["offered"];
    if (const std::uint64_t produced = publisher.workload().produced();
        produced == publisher.spec().count && per_second > 0) {
      spans[publisher.name()] = time_of(static_cast<double>(produced) / per_second);
    }
  }
  return spans;
}

/// The part of a delayed publisher's load that is sent before the strike, for a `draw` from 0 to 1. The strike falls in
/// the middle half, where queues have filled and work is left, and is equally likely at any moment between two
/// messages.
double part_before_strike(std::uint64_t count, double draw) {
  const double gaps = std::max(1.0, static_cast<double>(count) - 1);
  const double spared = std::floor(gaps / 4);
  return (spared + draw * (gaps - 2 * spared)) / gaps;
}

/// Delays each publisher that would be done before the first strike, and adds its name to `delayed`.
void delay_early_finishers(Source& source, const std::vector<Load>& loads, Time first_strike, double draw,
                           const Progress& progress, std::set<std::string>& delayed) {
  std::optional<std::map<std::string, Time>> rehearsal;
  for (const Load& load : loads) {
    const PublisherSpec& publisher = load.spec;
    if (publisher.count.value_or(0) == 0 || publisher.until || load.earliest_finish > first_strike) {
      continue;
    }
    Time span = load.earliest_finish - load.start;
    if (!publisher.rate) {
      if (!rehearsal) {
        rehearsal = rehearse(source, first_strike, progress);
      }
      span = rehearsal->contains(publisher.name) ? rehearsal->at(publisher.name) : longest_span;
    }
    if (span < first_strike - load.start) {
      const double part = part_before_strike(publisher.count.value_or(0), draw);
      source.set({"publishers", publisher.name, "start"},
                 time_node(first_strike - time_of(to_seconds(span) * part) - 1));
      delayed.insert(publisher.name);
    }
  }
}

/// No delay can make a short burst meet several strikes, so publishers then go on past their count.
void extend_to_last_strike(std::vector<Variant>& variants, const Scenario& scenario, const std::vector<Load>& loads,
                           Time last_strike, std::vector<std::string>& notes) {
  // The margin is long enough for a client to go on sending into a broker that it does not yet know to be dead.
  const Time until = last_strike + 100 * millisecond + 2 * scenario.network.rtt.center;
  std::set<std::string> extended;
  for (const Load& load : loads) {
    const PublisherSpec& publisher = load.spec;
    const bool ends_sooner = publisher.until ? publisher.until->center < until : load.earliest_finish <= last_strike;
    if (ends_sooner && publisher.count != 0) {
      for (Variant& variant : variants) {
        variant.source.set({"publishers", publisher.name, "until"}, time_node(until));
      }
      extended.insert(publisher.name);
    }
  }
  if (!extended.empty()) {
    notes.push_back(fmt::format(
        "{} goes on until {:.4g} s, past its count if need be, to meet every fault. A faster strategy may thus "
        "publish more.",
        publishers_in_words(extended), to_seconds(until)));
  }
}

Variant with_strategy(Source source, const Scenario& scenario, const std::string& text) {
  const std::string origin = "strategy '" + text + "'";
  const std::size_t colon = text.find(':');
  DocumentNode name = scalar(text.substr(0, colon), origin);
  name.key = "strategy";
  const bool has_window = static_cast<Strategy>(formats::read_choice(name, strategy_names())) > Strategy::single;
  if (colon != std::string::npos && !has_window) {
    throw name.error("only batch, async and transaction take a window");
  }
  for (const PublisherSpec& publisher : scenario.publishers) {
    source.set({"publishers", publisher.name, "confirm", "strategy"}, name);
    if (colon != std::string::npos) {
      source.set({"publishers", publisher.name, "confirm", "window"}, scalar(text.substr(colon + 1), origin));
    }
  }
  const std::uint32_t window = scenario.publishers.front().confirm.window;
  const bool shares_window =
      std::all_of(scenario.publishers.begin(), scenario.publishers.end(),
                  [&](const PublisherSpec& publisher) { return publisher.confirm.window == window; });
  return {has_window && shares_window && colon == std::string::npos ? fmt::format("{}:{}", text, window) : text,
          std::move(source)};
}

/// The highest of each percentile among these clients.
Json slowest(const Json& clients, const char* latency) {
  Json highest{{"p50", nullptr}, {"p99", nullptr}};
  for (const Json& client : clients) {
    for (const char* percentile : {"p50", "p99"}) {
      highest[percentile] = std::max(highest[percentile], client[latency][percentile]);
    }
  }
  return highest;
}

Json headline(const std::string& label, Json result) {
  double throughput = 0;
  for (const Json& publisher : result["publishers"]) {
    throughput += publisher["throughput"].get<double>();
  }
  return object_of({{"label", label},
                    {"throughput", throughput},
                    {"confirm_latency_ms", slowest(result["publishers"], "confirm_latency_ms")},
                    {"publish_latency_ms", slowest(result["publishers"], "publish_latency_ms")},
                    {"latency_ms", slowest(result["consumers"], "latency_ms")},
                    {"result", std::move(result)}});
}

Json run_all(const std::string& name, const std::vector<Variant>& variants, const std::vector<std::string>& notes,
             const Progress& progress, const RunObserver& observe) {
  for (const Variant& variant : variants) {
    validate(variant.source);
  }
  Json runs = Json::array();
  std::set<std::string> labels;
  for (const Variant& variant : variants) {
    const auto report = [&](double part) {
      if (progress) {
        progress((static_cast<double>(runs.size()) + part) / static_cast<double>(variants.size()));
      }
    };
    const Scenario scenario = read_scenario(variant.source);
    World world(scenario);
    PlotData plots(world);
    Json result = run_and_judge(world, {.progress = report, .load_must_be_sustained = true});
    append(result, "plots", plots.describe());
    if (observe) {
      observe(world, result);
    }
    std::string label = variant.label;
    while (!labels.insert(label).second) {
      label += fmt::format(" ({})", runs.size() + 1);
    }
    runs.push_back(headline(label, std::move(result)));
  }
  return {{"format_version", format_version}, {"name", name}, {"notes", notes}, {"runs", std::move(runs)}};
}

}  // namespace

Json compare_strategies(const Source& source, const std::vector<std::string>& strategies, const Progress& progress,
                        const RunObserver& observe) {
  Scenario scenario = read_scenario(source);
  std::erase_if(scenario.publishers, [](const PublisherSpec& publisher) { return publisher.backlog_of.has_value(); });
  if (scenario.publishers.empty()) {
    throw source.document().error("there are no publishers whose strategies could be compared");
  }
  Source levelled = source;
  std::vector<std::string> notes;
  const std::vector<Load> loads = loads_of(scenario);
  const Strikes strikes = bound_faults(levelled, scenario, loads, notes);
  std::vector<Variant> variants;
  for (const std::string& strategy : strategies.empty() ? strategy_names() : strategies) {
    variants.push_back(with_strategy(levelled, scenario, strategy));
  }
  if (strikes.first != never) {
    const auto stay_alert = [&](double /*part*/) {
      if (progress) {
        progress(0);
      }
    };
    // A fixed draw would strike every seed at the same point, so that all seeds would be the same test.
    const double draw = scenario.dice().with("part of the load").unit();
    std::set<std::string> delayed;
    for (Variant& variant : variants) {
      delay_early_finishers(variant.source, loads, strikes.first, draw, stay_alert, delayed);
    }
    if (!delayed.empty()) {
      notes.push_back(publishers_in_words(delayed) +
                      " starts later where it would finish before the first fault. The seed decides at which point of "
                      "the load the fault finds it.");
    }
    if (strikes.last > strikes.first ||
        std::ranges::any_of(loads, [](const Load& load) { return load.spec.until.has_value(); })) {
      extend_to_last_strike(variants, scenario, loads, strikes.last, notes);
    }
  }
  return run_all(scenario.name, variants, notes, progress, observe);
}

Json compare_scenarios(const std::vector<Source>& sources, const Progress& progress, const RunObserver& observe) {
  std::vector<Variant> variants;
  variants.reserve(sources.size());
  for (const Source& source : sources) {
    variants.push_back({source.document().text_of("name", source.default_name()), source});
  }
  return run_all("scenarios", variants, {}, progress, observe);
}

}  // namespace brokersim
