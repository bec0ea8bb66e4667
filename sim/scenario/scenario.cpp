#include "sim/scenario/scenario.hpp"

#include "core/queue/settings.hpp"
#include "sim/formats/input/yaml_text.hpp"
#include "sim/scenario/assumptions.hpp"
#include "sim/scenario/backlog.hpp"
#include "sim/scenario/change_plan.hpp"
#include "sim/scenario/cross_check.hpp"
#include "sim/scenario/presets/defaults.hpp"
#include "sim/scenario/real_clients.hpp"
#include "sim/scenario/recorded_arrivals.hpp"
#include "sim/scenario/schema.hpp"
#include "sim/scenario/shovels.hpp"
#include "sim/scenario/size_limits.hpp"
#include "sim/scenario/traffic/expansion.hpp"

namespace brokersim {
namespace {

void install_function(Scenario& scenario, const std::string& name,
                      const std::shared_ptr<const HandlerFunction>& function) {
  const auto install = [&](HandlerSpec& handler) {
    handler.function = function;
    handler.time = {};
    handler.failure_rate = 0;
    handler.fail_first = 0;
  };
  std::vector<std::string> others;
  for (ConsumerSpec& consumer : scenario.consumers) {
    if (consumer.name == name) {
      install(consumer.handler);
      std::for_each(consumer.class_handlers.begin(), consumer.class_handlers.end(), install);
      return;
    }
    others.push_back(consumer.name);
  }
  throw InputError("there is no consumer '" + name + "' for the handler function. " + suggestion(name, others));
}

void add_shovel(Scenario& scenario, const ShovelSpec& shovel) {
  scenario.consumers.push_back(consumer_for(shovel));
  if (shovel.source.exchange && !shovel.node.empty()) {
    scenario.broker.leaders.emplace_back(qualified_name(shovel.source.vhost, shovel.source_queue()), shovel.node);
  }
}

/// A whole number of minutes or hours, which leaves at least half a minute or hour after the last recorded arrival
/// or planned change.
Time default_duration(const Scenario& scenario) {
  const std::vector<PublisherSpec>& publishers = scenario.publishers;
  const bool is_endless = std::any_of(publishers.begin(), publishers.end(),
                                      [](const PublisherSpec& each) { return !each.count && !each.until; });
  Time last = end_of_changes(scenario);
  for (const PublisherSpec& publisher : publishers) {
    if (publisher.rate && publisher.rate->shape == Arrivals::Shape::recorded && publisher.count.value_or(0) > 0) {
      last = std::max(last, publisher.start.center + publisher.rate->times[publisher.count.value_or(1) - 1]);
    }
  }
  const Time step = is_endless ? minute : hour;
  return std::min((last + step / 2) / step * step + step, longest_span);
}

}  // namespace

Scenario read_scenario(const Source& source, Audience audience) {
  if (const std::optional<traffic::Expansion> expansion = traffic::expand(source)) {
    Scenario scenario = read_scenario(expansion->source, audience);
    traffic::tell_origin(*expansion, scenario);
    return scenario;
  }
  Scenario scenario{.name = source.default_name(), .audience = audience};
  const DocumentNode document = with_client_defaults(source, scenario.notes);
  check_size_of_classes(document);
  read_keys(document, keys_of(scenario));
  if (const DocumentNode* broker = document.find("broker")) {
    check_resources(scenario.broker.resources, *broker);
  }
  check_audience(scenario, document);
  check_size(scenario, document);
  const std::optional<Source> provisioned = with_provisioned_topology(source);
  scenario.topology = read_topology(source.definitions(), &(provisioned ? *provisioned : source).document(),
                                    scenario.broker.default_queue_type);
  choose_version(scenario.broker, scenario.topology, scenario.notes);
  if (const std::string file = scenario.broker.profile.file; !file.empty()) {
    scenario.broker.profile = read_profile(source.attachment(file), file);
  }
  check_changes(scenario, document);
  cross_check(scenario, document);
  for (const auto& [consumer, function] : source.handlers()) {
    install_function(scenario, consumer, function);
  }
  for (PublisherSpec& publisher : scenario.publishers) {
    if (publisher.rate && !publisher.rate->file.empty()) {
      publisher.rate->times = read_recorded_arrivals(source.attachment(publisher.rate->file), publisher.rate->file);
    }
    if (publisher.rate && publisher.rate->shape == Arrivals::Shape::recorded) {
      publisher.count =
          std::min<std::uint64_t>(publisher.count.value_or(core::unlimited), publisher.rate->times.size());
    }
  }
  list_assumptions(scenario, document);
  for (const ShovelSpec& shovel : scenario.topology.shovels) {
    if (shovel.is_modelled) {
      add_shovel(scenario, shovel);
    }
  }
  prepare_clients_for_changes(scenario);
  add_backlogs(scenario);
  if (document.find("duration") == nullptr) {
    scenario.duration = audience == Audience::programs ? 2 * minute : default_duration(scenario);
    scenario.assumptions.emplace_back("duration", scenario.duration == minute ? "60s" : yaml::span(scenario.duration));
  }
  if (audience != Audience::described) {
    prepare_for_real_clients(scenario, document, source.parts().directory);
  }
  return scenario;
}

void reseed(Scenario& scenario, Source& source, std::uint64_t seed) {
  // A random duration is the one thing that is drawn while reading.
  if (const DocumentNode* duration = source.document().find("duration");
      duration != nullptr && !duration->items.empty()) {
    source.set({"seed"}, plain_scalar(std::to_string(seed), "seeds"));
    scenario = read_scenario(source);
  }
  scenario.seed = seed;
}

}  // namespace brokersim
