#include "sim/analysis/compare.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "sim/analysis/result.hpp"
#include "sim/output/format_version.hpp"

namespace brokersim {
namespace {

struct Variant {
  std::string label;
  Source source;
};

Node scalar(std::string text, const std::string& origin = "compare") {
  return {.kind = Node::Kind::scalar, .text = std::move(text), .where = {std::make_shared<const std::string>(origin)}};
}

Node time_node(Time time) { return scalar(fmt::format("{}ns", time)); }

/// No strategy has sent its last message sooner. `never` if the publisher goes on to the end.
Time earliest_finish(const Scenario& scenario, const PublisherSpec& publisher) {
  if (!publisher.count) {
    return publisher.until ? publisher.until->center : never;
  }
  const double seconds_each = publisher.rate
                                  ? 1 / publisher.rate->mean_per_second(*publisher.count)
                                  : scenario.broker.profile.parameters.least_per_message() * to_seconds(microsecond);
  return publisher.start.center +
         static_cast<Time>(std::min(static_cast<double>(*publisher.count) * seconds_each * second,
                                    static_cast<double>(longest_span)));
}

/// The times of the first and the last strike; `never` without any.
struct Strikes {
  Time first = never;
  Time last = never;
};

/// Spares slow strategies the strikes of a recurring fault that only they would meet.
Strikes bound_faults(Source& source, const Scenario& scenario, std::vector<std::string>& notes) {
  Time horizon = 0;
  for (const PublisherSpec& publisher : scenario.publishers) {
    horizon = std::max(horizon, std::min(earliest_finish(scenario, publisher), scenario.duration));
  }
  // Each fault gets its first strike, and one with a count all of them.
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

/// A publisher that would be done before the first strike starts later, so that the strike finds it half way.
void delay_early_finishers(Variant& variant, const Scenario& scenario, Time first_strike,
                           const std::function<void(double)>& progress, std::vector<std::string>& notes) {
  std::optional<Json> rehearsal;
  for (const PublisherSpec& publisher : scenario.publishers) {
    if (publisher.count.value_or(0) == 0 || publisher.until || earliest_finish(scenario, publisher) > first_strike) {
      continue;
    }
    // With a rate, every strategy gets the same start. Without one, only a run can tell how long this one takes.
    double per_second = publisher.rate ? publisher.rate->mean_per_second(*publisher.count) : 0;
    if (!publisher.rate) {
      if (!rehearsal) {
        Source calm = variant.source;
        calm.set({"faults"}, {});
        calm.set({"duration"}, time_node(first_strike + second));
        rehearsal = run(calm, {.progress = progress});
      }
      const Json& seen = (*rehearsal)["publishers"][publisher.name];
      per_second = seen["produced"] == *publisher.count ? seen["offered"].get<double>() : 0;
    }
    // Evenly spaced, the last message leaves one gap before this is over.
    const double seconds = per_second > 0
                               ? static_cast<double>(*publisher.count - (publisher.rate ? 1 : 0)) / per_second
                               : to_seconds(longest_span);
    if (seconds < to_seconds(first_strike - publisher.start.center)) {
      const Time start = first_strike - static_cast<Time>(seconds / 2 * second) - (publisher.rate ? 1 : 0);
      variant.source.set({"publishers", publisher.name, "start"}, time_node(start));
      notes.push_back(
          fmt::format("{}: publisher '{}' starts at {:.6g} s, so that it does not finish before the first fault.",
                      variant.label, publisher.name, to_seconds(start)));
    }
  }
}

/// No delay can make a short burst meet several strikes, so publishers then go on past their count.
void extend_to_last_strike(Source& source, const Scenario& scenario, Time last_strike,
                           std::vector<std::string>& notes) {
  // Long enough for a client to go on sending into a broker that it does not yet know to be dead.
  const Time until = last_strike + 100 * millisecond + 2 * scenario.network.rtt.center;
  for (const PublisherSpec& publisher : scenario.publishers) {
    const bool ends_sooner =
        publisher.until ? publisher.until->center < until : earliest_finish(scenario, publisher) <= last_strike;
    if (ends_sooner && publisher.count != 0) {
      source.set({"publishers", publisher.name, "until"}, time_node(until));
      const std::string note = fmt::format(
          "Publisher '{}' goes on until {:.4g} s, past its count if need be, to meet every fault. A faster strategy "
          "may thus publish more.",
          publisher.name, to_seconds(until));
      if (std::find(notes.begin(), notes.end(), note) == notes.end()) {
        notes.push_back(note);
      }
    }
  }
}

Variant with_strategy(Source source, const Scenario& scenario, const std::string& text) {
  const std::string origin = "strategy '" + text + "'";
  const std::size_t colon = text.find(':');
  Node name = scalar(text.substr(0, colon), origin);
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

Json headline(const std::string& label, Json result) {
  double throughput = 0;
  Json latency{{"p50", nullptr}, {"p99", nullptr}};
  for (const Json& publisher : result["publishers"]) {
    throughput += publisher["throughput"].get<double>();
    for (const char* percentile : {"p50", "p99"}) {
      latency[percentile] = std::max(latency[percentile], publisher["confirm_latency_ms"][percentile]);
    }
  }
  return {{"label", label}, {"throughput", throughput}, {"confirm_latency_ms", latency}, {"result", std::move(result)}};
}

Json run_all(const std::string& name, const std::vector<Variant>& variants, const std::vector<std::string>& notes,
             const std::function<void(double)>& progress) {
  for (const Variant& variant : variants) {
    validate(variant.source);
  }
  Json runs = Json::array();
  for (const Variant& variant : variants) {
    const auto report = [&](double part) {
      if (progress) {
        progress((static_cast<double>(runs.size()) + part) / static_cast<double>(variants.size()));
      }
    };
    runs.push_back(headline(variant.label, run(variant.source, {.progress = report})));
  }
  return {{"format_version", format_version}, {"name", name}, {"notes", notes}, {"runs", std::move(runs)}};
}

}  // namespace

Json compare_strategies(const Source& source, const std::vector<std::string>& strategies,
                        const std::function<void(double)>& progress) {
  const Scenario scenario = read_scenario(source);
  if (scenario.publishers.empty()) {
    throw source.document().error("there are no publishers whose strategies could be compared");
  }
  Source levelled = source;
  std::vector<std::string> notes;
  const Strikes strikes = bound_faults(levelled, scenario, notes);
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
    const bool has_until = std::any_of(scenario.publishers.begin(), scenario.publishers.end(),
                                       [](const PublisherSpec& publisher) { return publisher.until.has_value(); });
    for (Variant& variant : variants) {
      delay_early_finishers(variant, scenario, strikes.first, stay_alert, notes);
      if (strikes.last > strikes.first || has_until) {
        extend_to_last_strike(variant.source, scenario, strikes.last, notes);
      }
    }
  }
  return run_all(scenario.name, variants, notes, progress);
}

Json compare_scenarios(const std::vector<Source>& sources, const std::function<void(double)>& progress) {
  std::vector<Variant> variants;
  for (const Source& source : sources) {
    const std::string name = source.document().text_of("name", source.default_name());
    const bool is_taken =
        std::any_of(variants.begin(), variants.end(), [&](const Variant& other) { return other.label == name; });
    variants.push_back({is_taken ? fmt::format("{} ({})", name, variants.size() + 1) : name, source});
  }
  return run_all("scenarios", variants, {}, progress);
}

}  // namespace brokersim
