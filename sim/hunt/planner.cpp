#include "sim/hunt/planner.hpp"

#include <cmath>

#include "sim/hunt/downtimes.hpp"

namespace brokersim::hunt {
namespace {

template <typename Item>
const Item& one_of(const std::vector<Item>& items, Dice dice) {
  return items[dice.bits() % items.size()];
}

/// Each order of magnitude is as likely as the next.
Time any_scale(Time least, Time most, Dice dice) {
  const double ratio = static_cast<double>(std::max(most, least)) / static_cast<double>(least);
  return static_cast<Time>(static_cast<double>(least) * std::pow(ratio, dice.unit()));
}

std::vector<FaultSpec> node_aims(FaultKind kind, const BrokerSpec& broker) {
  const std::vector<std::string> nodes = broker.node_names();
  std::vector<FaultSpec> aims(kind == FaultKind::partition ? 0 : 1);
  for (std::size_t index = 0; nodes.size() > 1 && index < nodes.size(); ++index) {
    aims.push_back({.targets = {nodes[index]}});
  }
  if (nodes.size() > 2 && kind != FaultKind::partition) {
    aims.push_back({.targets = {nodes[0], nodes[1]}});
  }
  return aims;
}

std::vector<FaultSpec> client_aims(Victim victim, const Scenario& scenario) {
  std::vector<FaultSpec> aims;
  std::size_t clients = 0;
  const auto add = [&](const ClientSpec& client) {
    ++clients;
    aims.push_back({.targets = {client.name}});
    for (std::uint32_t instance = 1; client.instances > 1 && instance <= 2; ++instance) {
      aims.push_back({.targets = {client.name}, .instance = instance});
    }
  };
  if (victim != Victim::consumer) {
    std::for_each(scenario.publishers.begin(), scenario.publishers.end(), add);
  }
  if (victim != Victim::publisher) {
    std::for_each(scenario.consumers.begin(), scenario.consumers.end(), add);
  }
  if (clients > 1) {
    aims.emplace_back();
  }
  return aims;
}

std::vector<FaultSpec> aims_for(FaultKind kind, const Scenario& scenario, const std::set<std::string>& busy_queues) {
  std::vector<FaultSpec> aims;
  switch (victim_of(kind)) {
    case Victim::node: return node_aims(kind, scenario.broker);
    case Victim::downstream:
      for (const DownstreamSpec& downstream : scenario.downstreams) {
        aims.push_back({.targets = {downstream.name}});
      }
      return aims;
    case Victim::queue:
      for (const Topology::Queue& queue : scenario.topology.queues) {
        if (const std::string name = qualified_name(queue.vhost, queue.declaration.queue); busy_queues.contains(name)) {
          aims.push_back({.targets = {name}});
        }
      }
      return aims;
    case Victim::binding:
      for (const Topology::Binding& binding : scenario.topology.bindings) {
        const core::method::Bind& bind = binding.declaration;
        if (const std::string name = qualified_name(binding.vhost, bind.destination); busy_queues.contains(name)) {
          aims.push_back({.targets = {name}, .source = bind.source, .routing_key = bind.routing_key});
        }
      }
      return aims;
    default: return client_aims(victim_of(kind), scenario);
  }
}

bool wipes_state(FaultKind kind) {
  return stops_the_broker(kind) || kind == FaultKind::connection_reset || kind == FaultKind::publisher_crash ||
         kind == FaultKind::consumer_crash;
}

// Most losses that need two faults need one that holds messages up, and then one that wipes out what holds them.
const Planner::Weapon& follow_up(const std::vector<Planner::Weapon>& weapons, Dice dice) {
  constexpr std::uint64_t draws = 3;
  for (std::uint64_t draw = 1;; ++draw) {
    if (const Planner::Weapon& weapon = one_of(weapons, dice.with(draw)); wipes_state(weapon.kind) || draw == draws) {
      return weapon;
    }
  }
}

FaultSpec armed(const Planner::Weapon& weapon, Dice dice) {
  FaultSpec fault = one_of(weapon.aims, dice.with("aim"));
  fault.kind = weapon.kind;
  fault.downtime.center = weapon.kind == FaultKind::binding_added ? 0 : one_of(weapon.downtimes, dice.with("for"));
  if (const std::uint64_t way = dice.with("direction").bits() % 3; weapon.kind == FaultKind::black_hole && way > 0) {
    fault.direction = static_cast<Direction>(way);
  }
  if (weapon.kind == FaultKind::slow_disk || weapon.kind == FaultKind::latency_spike) {
    fault.delay = {.center = std::min(one_of(weapon.downtimes, dice.with("delay")), fault.downtime.center)};
  }
  return fault;
}

}  // namespace

std::vector<FaultKind> healing_kinds() {
  std::vector<FaultKind> kinds;
  for (std::size_t index = 0; index < fault_names().size(); ++index) {
    if (const auto kind = static_cast<FaultKind>(index);
        victim_of(kind) != Victim::queue && victim_of(kind) != Victim::binding) {
      kinds.push_back(kind);
    }
  }
  return kinds;
}

Planner::Planner(World& calm, const Moments& moments, const std::vector<FaultKind>& kinds, std::size_t most_faults,
                 Time longest)
    : moments_(moments),
      most_faults_(most_faults),
      length_(calm.length()),
      round_trip_(calm.scenario().network.rtt.center),
      dice_(calm.scenario().dice().with("hunt")) {
  const std::set<std::string> busy_queues = moments.queues();
  for (const FaultKind kind : kinds) {
    if (std::vector<FaultSpec> aims = aims_for(kind, calm.scenario(), busy_queues); !aims.empty()) {
      weapons_.push_back({kind, std::move(aims), downtimes_for(kind, calm, longest)});
    }
  }
}

// Some come a little late, for what no trace shows, such as a write that is still in the page cache.
Time Planner::exposed_moment(Victim victim, Dice dice) const {
  switch (dice.with("how").bits() % 6) {
    case 0: return static_cast<Time>(dice.unit() * static_cast<double>(length_));
    case 1: return moments_.pick(victim, dice) + any_scale(100 * microsecond, second, dice.with("late"));
    default: return moments_.pick(victim, dice);
  }
}

// While the earlier fault lasts, while the system recovers from it, or without regard to it.
Time Planner::moment_after(const FaultSpec& earlier, Victim victim, Dice dice) const {
  const Time end = earlier.at->center + earlier.downtime.center;
  switch (dice.with("when").bits() % 5) {
    case 0: return earlier.at->center + any_scale(10 * microsecond, earlier.downtime.center, dice);
    case 1: return earlier.at->center + static_cast<Time>(dice.unit() * static_cast<double>(earlier.downtime.center));
    case 2: return end + any_scale(100 * microsecond, 20 * second, dice);
    case 3: return end + static_cast<Time>(dice.unit() * static_cast<double>(200 * millisecond + 20 * round_trip_));
    default: return exposed_moment(victim, dice);
  }
}

std::vector<FaultSpec> Planner::schedule(std::uint64_t number) const {
  const Dice dice = dice_.with(number);
  // The kinds take turns, and every other round has single faults, so that a small budget covers the simple cases.
  const std::uint64_t round = number / weapons_.size();
  const std::size_t count =
      round % 2 == 0 || most_faults_ == 1 ? 1 : 2 + dice.with("count").bits() % (most_faults_ - 1);
  std::vector<FaultSpec> faults;
  for (std::size_t index = 0; index < count; ++index) {
    const Dice own = dice.with(index);
    FaultSpec fault =
        armed(index == 0 ? weapons_[number % weapons_.size()] : follow_up(weapons_, own.with("kind")), own);
    const Victim victim = victim_of(fault.kind);
    const Time at =
        index == 0 ? exposed_moment(victim, own.with("at")) : moment_after(faults.back(), victim, own.with("at"));
    fault.at = {.center = (at / microsecond + 1) * microsecond};
    faults.push_back(std::move(fault));
  }
  std::stable_sort(faults.begin(), faults.end(),
                   [](const FaultSpec& left, const FaultSpec& right) { return left.at->center < right.at->center; });
  return faults;
}

}  // namespace brokersim::hunt
