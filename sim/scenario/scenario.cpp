#include "sim/scenario/scenario.hpp"

#include "core/queue/settings.hpp"
#include "sim/presets/defaults.hpp"
#include "sim/scenario/assumptions.hpp"
#include "sim/scenario/cross_check.hpp"
#include "sim/scenario/schema.hpp"

namespace brokersim {
Scenario read_scenario(const Source& source) {
  Scenario scenario{.name = source.default_name()};
  const Node document = with_client_defaults(source, scenario.notes);
  read_keys(document, keys_of(scenario));
  scenario.topology = read_topology(source.definitions(), &document);
  settle_version(scenario.broker, scenario.topology, scenario.notes);
  cross_check(scenario, document);
  for (PublisherSpec& publisher : scenario.publishers) {
    if (publisher.rate && !publisher.rate->file.empty()) {
      publisher.rate->read_recording(source.attachment(publisher.rate->file));
    }
    if (publisher.rate && publisher.rate->shape == Arrivals::Shape::recorded) {
      publisher.count =
          std::min<std::uint64_t>(publisher.count.value_or(core::unlimited), publisher.rate->times.size());
    }
  }
  list_assumptions(scenario, document);
  if (document.find("duration") == nullptr) {
    const bool is_endless =
        std::any_of(scenario.publishers.begin(), scenario.publishers.end(),
                    [](const PublisherSpec& publisher) { return !publisher.count && !publisher.until; });
    scenario.duration = is_endless ? minute : hour;
    scenario.assumptions.emplace_back("duration", is_endless ? "60s" : "1h");
  }
  return scenario;
}

}  // namespace brokersim
