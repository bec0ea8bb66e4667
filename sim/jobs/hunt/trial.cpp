#include "sim/jobs/hunt/trial.hpp"

#include <fmt/format.h>

#include "sim/formats/input/yaml_text.hpp"

namespace brokersim::hunt {
namespace {

DocumentNode fault_node(const FaultSpec& fault) {
  constexpr std::array directions{"both", "to_broker", "to_client"};
  std::vector<DocumentNode> keys{entry("kind", name_of(fault.kind))};
  if (fault.targets.size() == 1) {
    keys.push_back(entry("target", fault.targets.front(), true));
  } else if (!fault.targets.empty()) {
    DocumentNode& list = keys.emplace_back(DocumentNode{.kind = DocumentNode::Kind::list, .key = "target"});
    for (const std::string& target : fault.targets) {
      list.items.push_back(entry("", target, true));
    }
  }
  if (fault.instance) {
    keys.push_back(entry("instance", std::to_string(*fault.instance)));
  }
  keys.push_back(entry("at", time_text(fault.at->center)));
  if (fault.kind != FaultKind::binding_added) {
    keys.push_back(entry("for", time_text(fault.downtime.center)));
  }
  if (fault.direction) {
    keys.push_back(entry("direction", directions.at(static_cast<std::size_t>(*fault.direction))));
  }
  if (fault.delay) {
    keys.push_back(entry("delay", time_text(fault.delay->center)));
  }
  if (fault.source) {
    keys.push_back(entry("source", *fault.source, true));
  }
  if (fault.routing_key) {
    keys.push_back(entry("routing_key", *fault.routing_key, true));
  }
  return {.kind = DocumentNode::Kind::map, .items = std::move(keys)};
}

}  // namespace

DocumentNode entry(std::string key, std::string text, bool is_name) {
  DocumentNode node = plain_scalar(std::move(text), "hunt");
  node.key = std::move(key);
  node.quoted = is_name;
  return node;
}

DocumentNode& put(DocumentNode& map, DocumentNode entry) {
  map.kind = DocumentNode::Kind::map;
  DocumentNode* known = map.find(entry.key);
  return known != nullptr ? *known = std::move(entry) : map.items.emplace_back(std::move(entry));
}

Time whole_seconds(Time time) { return std::min((time + second - 1) / second * second, longest_span); }

std::uint64_t total_of(const Counts& counts) {
  std::uint64_t total = 0;
  for (const auto& [publisher, count] : counts) {
    total += count;
  }
  return total;
}

Counts capped(Counts counts, std::uint64_t most) {
  for (auto& [publisher, count] : counts) {
    count = std::min(count, most);
  }
  return counts;
}

void Trial::start_at(Time time) {
  const Time shift = time - faults.front().at->center;
  for (FaultSpec& fault : faults) {
    fault.at->center = std::max<Time>(0, fault.at->center + shift);
  }
  duration = whole_seconds(duration + std::max<Time>(0, shift));
}

Time Trial::healed_at() const {
  Time healed = 0;
  for (const FaultSpec& fault : faults) {
    healed = std::max(healed, fault.at->center + (fault.downtime.center < forever ? fault.downtime.center : 0));
  }
  return healed;
}

DocumentNode expect_node(const std::vector<Expectation>& expectations) {
  DocumentNode map{.kind = DocumentNode::Kind::map};
  for (const Expectation& expectation : expectations) {
    DocumentNode& item =
        map.items.emplace_back(expectation.value.value_or(DocumentNode{.kind = DocumentNode::Kind::map}));
    item.key = to_string(expectation.path);
    for (const auto& [key, bound] : {std::pair{"min", expectation.min}, {"max", expectation.max}}) {
      if (bound) {
        item.items.push_back(entry(key, fmt::format("{}", *bound)));
      }
    }
  }
  return map;
}

std::string time_text(Time time) {
  return time >= forever ? "forever" : yaml::span(time, {.largest = hour, .smallest = 1, .of_zero = second});
}

DocumentNode faults_node(const std::vector<FaultSpec>& faults) {
  DocumentNode list{.kind = DocumentNode::Kind::list};
  std::transform(faults.begin(), faults.end(), std::back_inserter(list.items), fault_node);
  return list;
}

Scenario scenario_for(Scenario base, const Trial& trial) {
  base.faults = trial.faults;
  base.duration = trial.duration;
  for (PublisherSpec& publisher : base.publishers) {
    if (const auto count = trial.counts.find(publisher.name); count != trial.counts.end()) {
      publisher.count = count->second;
      publisher.until.reset();
    }
  }
  return base;
}

Source source_for(const Source& source, const Scenario& written, const Trial& trial,
                  const std::vector<Expectation>& expectations) {
  Source::Parts parts = source.parts();
  for (std::size_t index = 0; index < written.publishers.size(); ++index) {
    const PublisherSpec& publisher = written.publishers[index];
    const auto count = trial.counts.find(publisher.name);
    if (count != trial.counts.end() && !publisher.backlog_of && (publisher.count != count->second || publisher.until)) {
      DocumentNode& node = parts.document.find("publishers")->items[index];
      put(node, entry("count", std::to_string(count->second)));
      std::erase_if(node.items, [](const DocumentNode& item) { return item.key == "until"; });
    }
  }
  Source changed(std::move(parts));
  for (const PublisherSpec& publisher : written.publishers) {
    const auto count = trial.counts.find(publisher.name);
    if (publisher.backlog_of && count != trial.counts.end() && publisher.count != count->second) {
      const DocumentNode backlog{.kind = DocumentNode::Kind::map,
                                 .items = {entry("messages", std::to_string(count->second)),
                                           entry("size", std::to_string(publisher.classes.front().size.center))}};
      changed.set({"queues", qualified_name(publisher.vhost, *publisher.backlog_of), "backlog"}, backlog);
    }
  }
  // The duration is always set, as its default depends on the publishers and the faults.
  changed.set({"duration"}, entry("", time_text(trial.duration)));
  changed.set({"faults"}, trial.faults.empty() ? DocumentNode{} : faults_node(trial.faults));
  changed.set({"expect"}, {});
  changed.set({"expect"}, expect_node(expectations));
  return changed;
}

}  // namespace brokersim::hunt
