#include "sim/hunt/trial.hpp"

#include <fmt/format.h>

namespace brokersim::hunt {
namespace {

Node entry(std::string key, std::string text, bool is_name = false) {
  Node node = plain_scalar(std::move(text), "hunt");
  node.key = std::move(key);
  node.quoted = is_name;
  return node;
}

Node fault_node(const FaultSpec& fault) {
  constexpr std::array directions{"both", "to_broker", "to_client"};
  std::vector<Node> keys{entry("kind", name_of(fault.kind))};
  if (fault.targets.size() == 1) {
    keys.push_back(entry("target", fault.targets.front(), true));
  } else if (!fault.targets.empty()) {
    Node& list = keys.emplace_back(Node{.kind = Node::Kind::list, .key = "target"});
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
  return {.kind = Node::Kind::map, .items = std::move(keys)};
}

Node expect_node(const std::vector<Expectation>& expectations) {
  Node map{.kind = Node::Kind::map};
  for (const Expectation& expectation : expectations) {
    Node& item = map.items.emplace_back(expectation.value.value_or(Node{.kind = Node::Kind::map}));
    item.key = to_string(expectation.path);
    for (const auto& [key, bound] : {std::pair{"min", expectation.min}, {"max", expectation.max}}) {
      if (bound) {
        item.items.push_back(entry(key, fmt::format("{}", *bound)));
      }
    }
  }
  return map;
}

}  // namespace

std::string time_text(Time time) {
  for (const auto& [unit, name] :
       {std::pair{hour, "h"}, {minute, "min"}, {second, "s"}, {millisecond, "ms"}, {microsecond, "us"}}) {
    if (time > 0 && time % unit == 0) {
      return time >= forever ? "forever" : std::to_string(time / unit) + name;
    }
  }
  return std::to_string(time) + (time == 0 ? "s" : "ns");
}

Node faults_node(const std::vector<FaultSpec>& faults) {
  Node list{.kind = Node::Kind::list};
  std::transform(faults.begin(), faults.end(), std::back_inserter(list.items), fault_node);
  return list;
}

Scenario scenario_for(Scenario base, const Trial& trial) {
  base.faults = trial.faults;
  base.duration = trial.duration;
  for (std::size_t index = 0; index < trial.counts.size(); ++index) {
    base.publishers[index].count = trial.counts[index];
    base.publishers[index].until.reset();
  }
  return base;
}

Source source_for(Source source, const Scenario& written, const Trial& trial,
                  const std::vector<Expectation>& expectations) {
  bool changes_end = false;
  for (std::size_t index = 0; index < trial.counts.size(); ++index) {
    const PublisherSpec& publisher = written.publishers[index];
    if (publisher.count != trial.counts[index] || publisher.until) {
      source.set({"publishers", publisher.name, "count"}, entry("", std::to_string(trial.counts[index])));
      source.set({"publishers", publisher.name, "until"}, {});
      changes_end |= !publisher.count && !publisher.until;
    }
  }
  // The default duration depends on whether the publishers stop.
  if (changes_end || trial.duration != written.duration) {
    source.set({"duration"}, entry("", time_text(trial.duration)));
  }
  source.set({"faults"}, trial.faults.empty() ? Node{} : faults_node(trial.faults));
  source.set({"expect"}, {});
  source.set({"expect"}, expect_node(expectations));
  return source;
}

}  // namespace brokersim::hunt
