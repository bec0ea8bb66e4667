#include "sim/jobs/hunt/premises.hpp"

#include "sim/jobs/hunt/judge.hpp"
#include "sim/results/reach.hpp"
#include "sim/scenario/traffic/expansion.hpp"

namespace brokersim::hunt {
namespace {

Expectation no_loss() { return {.path = {"lost"}, .value = plain_scalar("0", "expect")}; }

bool takes_no_time(const HandlerSpec& handler) {
  return !handler.function && handler.time.is_constant() && handler.time.center == 0;
}

/// The peak message rate of each queue, by name. A publisher without a rate is as fast as a broker can be.
std::map<std::string, double> peak_rates(const Scenario& scenario) {
  constexpr double fastest = 1e6;
  Engine engine;
  Ledger ledger(engine);
  Cluster cluster(engine, scenario, ledger);
  const std::vector<Reach> reaches = reach_of(scenario);
  std::map<std::string, double> rates;
  for (std::size_t index = 0; index < reaches.size(); ++index) {
    const PublisherSpec& spec = scenario.publishers[index];
    for (const Account account : reaches[index].accounts) {
      rates[cluster.accounts().names()[account]] +=
          spec.rate ? std::max(spec.rate->per_second, spec.rate->mean_per_second(spec.count.value_or(0))) : fastest;
    }
  }
  return rates;
}

/// Gives a time to each handler that has none, since such a handler could never be caught with a message in hand. The
/// time is so short that the handler is nearly always idle. Returns the paths and the values that were set.
std::vector<std::pair<std::string, std::string>> give_handlers_time(DocumentNode& document, const Scenario& scenario) {
  constexpr double busy_share = 0.01;
  std::vector<std::pair<std::string, std::string>> given;
  std::optional<std::map<std::string, double>> rates;
  for (std::size_t index = 0; index < scenario.consumers.size() && !scenario.consumers[index].shovel; ++index) {
    const ConsumerSpec& consumer = scenario.consumers[index];
    const auto give = [&](DocumentNode& handler, Path path) {
      if (!rates) {
        rates = peak_rates(scenario);
      }
      double rate = 0;
      for (const std::string& queue : consumer.queues) {
        rate += (*rates)[qualified_name(consumer.vhost, queue)];
      }
      Time time = millisecond;
      while (time > 10 * microsecond && rate * to_seconds(time) > busy_share) {
        time /= 10;
      }
      put(handler, entry("time", time_text(time)));
      path.insert(path.begin(), {"consumers", consumer.name});
      given.emplace_back(to_string(path), time_text(time));
    };
    DocumentNode& node = document.find("consumers")->items[index];
    if (takes_no_time(consumer.handler)) {
      DocumentNode* handler = node.find("handler");
      give(handler != nullptr ? *handler : put(node, {.key = "handler"}), {"handler", "time"});
    }
    for (std::size_t own = 0; own < consumer.class_handlers.size(); ++own) {
      const HandlerSpec& handler = consumer.class_handlers[own];
      if (DocumentNode* classes = node.find("classes"); takes_no_time(handler) && classes != nullptr &&
                                                        own < classes->items.size() &&
                                                        classes->items[own].find("time") != nullptr) {
        give(classes->items[own], {"classes", handler.class_name, "time"});
      }
    }
  }
  return given;
}

/// Gives each strike of a world that has run as a separate fault.
std::vector<FaultSpec> strikes_in(const World& world, const std::vector<FaultKind>& kinds) {
  std::vector<FaultSpec> strikes;
  for (const Fault& fault : world.faults()) {
    const FaultSpec& spec = fault.spec();
    for (const Fault::Strike& strike : fault.strikes()) {
      strikes.push_back({.kind = spec.kind,
                         .targets = spec.targets,
                         .instance = spec.instance,
                         .at = Distribution{.center = strike.at},
                         .downtime = {.center = strike.downtime},
                         .direction = spec.direction,
                         .delay = spec.delay ? std::optional(Distribution{.center = spec.delay->center}) : std::nullopt,
                         .source = spec.source,
                         .routing_key = spec.routing_key});
    }
  }
  std::erase_if(strikes, [&](const FaultSpec& strike) {
    return !kinds.empty() && std::find(kinds.begin(), kinds.end(), strike.kind) == kinds.end();
  });
  std::stable_sort(strikes.begin(), strikes.end(),
                   [](const FaultSpec& left, const FaultSpec& right) { return left.at->center < right.at->center; });
  return strikes;
}

template <typename Predicate>
void set_aside(Premises& premises, const char* reason, Predicate is_aside) {
  std::vector<Expectation> kept;
  const std::vector<Expectation> all = premises.scenario.expectations.value_or(kept);
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (is_aside(all[index], index)) {
      premises.notes.push_back(std::string("Set aside, because ") + reason + ": " + to_string(all[index].path) + ".");
    } else {
      kept.push_back(all[index]);
    }
  }
  // The verdict needs no expectation, but `run` exits with 1 only for a scenario that expects something.
  premises.scenario.expectations = kept.empty() ? std::vector{no_loss()} : kept;
}

}  // namespace

Premises premises_of(const Source& source) {
  const Scenario written = read_scenario(source);
  // A finding is a scenario with only the clients that it needs, so each must be written out.
  const std::optional<traffic::Expansion> expansion = traffic::expand(source);
  Source::Parts parts = (expansion ? expansion->source : source).parts();
  const std::vector<std::pair<std::string, std::string>> times = give_handlers_time(parts.document, written);
  Premises premises{.source = Source(parts), .notes = written.notes};

  DocumentNode faults = faults_node({{.kind = FaultKind::broker_pause, .at = Distribution{}}});
  faults.key = "faults";
  put(parts.document, std::move(faults));
  Scenario& scenario = premises.scenario = read_scenario(Source(std::move(parts)));
  if (expansion) {
    traffic::tell_origin(*expansion, scenario);
  }
  scenario.faults = written.faults;
  scenario.duration = written.duration;
  scenario.assumptions.insert(scenario.assumptions.end(), times.begin(), times.end());
  if (!times.empty()) {
    premises.notes.emplace_back(
        "No real handler takes no time, so each that had none was given the little that is "
        "listed as assumed.");
  }
  set_aside(premises, "the hunt replaces the faults",
            [](const Expectation& expectation, std::size_t /*index*/) { return expectation.path.front() == "faults"; });
  static_cast<void>(Judge(scenario));
  return premises;
}

// An expectation such as `lost: {min: 1}` describes the scenario's own faults.
void try_own_faults(Premises& premises, const std::vector<FaultKind>& kinds, const Progress& beat) {
  Scenario& scenario = premises.scenario;
  const Trial trial{.faults = std::exchange(scenario.faults, {}), .duration = scenario.duration};
  if (trial.faults.empty()) {
    return;
  }
  const Judge judge(scenario);
  const Verdict as_written =
      judge.run(trial, beat, {.inspect = [&](World& world) { premises.own_strikes = strikes_in(world, kinds); }});
  for (const Breach& breach : as_written.breaches) {
    premises.own_causes.push_back(breach.cause);
  }
  const Verdict calm = judge.run({.duration = scenario.duration}, beat);
  set_aside(premises, "it holds only with the scenario's own faults",
            [&](const Expectation& expectation, std::size_t index) {
              return !as_written.passed.empty() && as_written.passed[index] &&
                     std::any_of(calm.breaches.begin(), calm.breaches.end(), [&](const Breach& breach) {
                       return breach.kind == Breach::Kind::shortfall && breach.is_of(expectation);
                     });
            });
}

}  // namespace brokersim::hunt
