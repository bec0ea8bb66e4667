#include "sim/jobs/hunt/planner.hpp"

#include <cmath>

#include "sim/jobs/hunt/downtimes.hpp"
#include "sim/jobs/hunt/trial.hpp"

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

std::vector<FaultSpec> client_aims(Victim victim, const Scenario& scenario, const std::set<std::string>& consumers) {
  std::vector<FaultSpec> aims;
  std::size_t clients = 0;
  const auto add = [&](const ClientSpec& client) {
    if (client.lives_in_node) {
      return;
    }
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
    for (const ConsumerSpec& consumer : scenario.consumers) {
      if (consumers.contains(consumer.name)) {
        add(consumer);
      }
    }
  }
  // However many clients there are, they are struck all at once in about one schedule of eight.
  constexpr std::size_t share_of_all = 8;
  aims.resize(aims.size() + (clients > 1 ? aims.size() / share_of_all + 1 : 0));
  return aims;
}

std::vector<FaultSpec> aims_for(FaultKind kind, const Scenario& scenario, const std::set<std::string>& busy_queues,
                                const std::set<std::string>& consumers) {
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
    case Victim::exchange:
      for (const Topology::Exchange& exchange : scenario.topology.exchanges) {
        if (!exchange.declaration.exchange.starts_with("amq.")) {
          aims.push_back({.targets = {qualified_name(exchange.vhost, exchange.declaration.exchange)}});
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
    case Victim::program: return aims;
    case Victim::client:
    case Victim::publisher:
    case Victim::consumer: break;
  }
  return client_aims(victim_of(kind), scenario, consumers);
}

// Prefers an abrupt fault: most losses that need two faults need one that holds messages up, and then one that wipes
// out what holds them.
const Planner::FaultChoices& follow_up(const std::vector<Planner::FaultChoices>& all_choices, Dice dice) {
  constexpr std::uint64_t draws = 3;
  for (std::uint64_t draw = 1;; ++draw) {
    if (const Planner::FaultChoices& choices = one_of(all_choices, dice.with(draw));
        traits_of(choices.kind).is_abrupt || draw == draws) {
      return choices;
    }
  }
}

FaultSpec armed(const Planner::FaultChoices& choices, Dice dice) {
  FaultSpec fault = one_of(choices.aims, dice.with("aim"));
  fault.kind = choices.kind;
  fault.downtime.center = choices.kind == FaultKind::binding_added ? 0 : one_of(choices.downtimes, dice.with("for"));
  if (const std::uint64_t way = dice.with("direction").bits() % 3; choices.kind == FaultKind::black_hole && way > 0) {
    fault.direction = static_cast<Direction>(way);
  }
  if (traits_of(choices.kind).has_delay) {
    fault.delay = {.center = std::min(one_of(choices.downtimes, dice.with("delay")), fault.downtime.center)};
  }
  return fault;
}

// Some strikes come a little late, to hit what no trace shows, such as a write that is still in the page cache.
Time exposed_moment(Victim victim, const Moments& moments, Dice dice) {
  switch (dice.with("how").bits() % 6) {
    case 0: return static_cast<Time>(dice.unit() * static_cast<double>(moments.end_of_load()));
    case 1: return moments.pick(victim, dice) + any_scale(100 * microsecond, second, dice.with("late"));
    default: return moments.pick(victim, dice);
  }
}

}  // namespace

std::vector<FaultKind> healing_kinds() {
  std::vector<FaultKind> kinds;
  for (std::size_t index = 0; index < fault_names().size(); ++index) {
    if (const auto kind = static_cast<FaultKind>(index);
        victim_of(kind) != Victim::queue && victim_of(kind) != Victim::exchange && victim_of(kind) != Victim::binding &&
        victim_of(kind) != Victim::program) {
      kinds.push_back(kind);
    }
  }
  return kinds;
}

Planner::Planner(World& calm, const Moments& moments, const std::vector<std::string>& consumers, const Options& options)
    : most_faults_(options.max_faults),
      longest_(options.max_downtime),
      round_trip_(calm.scenario().network.rtt.center),
      dice_(calm.scenario().dice().with("hunt")) {
  const std::set<std::string> struck(consumers.begin(), consumers.end());
  for (const FaultKind kind : options.kinds) {
    if (std::vector<FaultSpec> aims = aims_for(kind, calm.scenario(), moments.queues(), struck); !aims.empty()) {
      fault_choices_.push_back({kind, std::move(aims), downtimes_for(kind, calm, longest_)});
    }
  }
}

void Planner::add_drills(const Moments& moments) {
  // Each drill is paired with its turn among the drills of its kind of fault.
  std::vector<std::pair<std::size_t, Drill>> turns;
  for (std::size_t choices = 0; choices < fault_choices_.size(); ++choices) {
    const FaultKind kind = fault_choices_[choices].kind;
    const std::size_t gaps = traits_of(kind).is_abrupt ? moments.kinds_for(victim_of(kind)) : 0;
    std::vector<Drill> own;
    for (std::size_t aim = 0; aim < fault_choices_[choices].aims.size(); ++aim) {
      own.push_back({choices, aim});
      if (kind == FaultKind::black_hole) {
        own.push_back({choices, aim, {}, Direction::to_broker});
        own.push_back({choices, aim, {}, Direction::to_client});
      }
      for (std::size_t gap = 0; gap < gaps; ++gap) {
        own.push_back({choices, aim, gap});
      }
    }
    // The drills are shuffled, so that a small budget gets some of each sort.
    for (std::size_t turn = 0; turn < own.size(); ++turn) {
      std::swap(own[turn], own[turn + dice_.with("drill").with(turns.size()).bits() % (own.size() - turn)]);
      turns.emplace_back(turn, own[turn]);
    }
  }
  std::stable_sort(turns.begin(), turns.end(),
                   [](const auto& left, const auto& right) { return left.first < right.first; });
  for (const auto& [turn, drill] : turns) {
    drills_.push_back(drill);
  }
  // The broker sends a confirm and a delivery some microseconds apart, and no trace shows that gap.
  constexpr Time step = 10 * microsecond;
  constexpr Time last_offset = 80 * microsecond;
  const FaultChoices* kill = find(FaultKind::broker_kill);
  for (std::size_t gap = 0; kill != nullptr && gap < moments.kinds_for(Victim::node); ++gap) {
    for (Time offset = 0; offset <= last_offset; offset += step) {
      drills_.push_back({static_cast<std::size_t>(kill - fault_choices_.data()), 0, gap, {}, offset});
    }
  }
}

const Planner::FaultChoices* Planner::find(FaultKind kind) const {
  const auto found = std::find_if(fault_choices_.begin(), fault_choices_.end(),
                                  [&](const FaultChoices& choices) { return choices.kind == kind; });
  return found != fault_choices_.end() ? &*found : nullptr;
}

const Planner::Drill* Planner::drill_for(std::uint64_t number) const {
  const std::uint64_t step = most_faults_ > 1 ? 2 : 1;
  return number % step == 0 && number / step < drills_.size() ? &drills_[number / step] : nullptr;
}

bool Planner::is_longest_outage(std::uint64_t number) const {
  const Drill* drill = drill_for(number);
  return drill != nullptr && !drill->gap;
}

FaultSpec Planner::fault_for(const Drill& drill, const Moments& moments, Dice dice) const {
  const FaultChoices& choices = fault_choices_[drill.choices];
  const Victim victim = victim_of(choices.kind);
  FaultSpec fault =
      armed({choices.kind, {choices.aims[drill.aim]}, drill.gap ? choices.downtimes : std::vector{longest_}}, dice);
  fault.direction = drill.direction;
  if (drill.gap && drill.offset) {
    fault.at = {.center = just_after(moments.gap(victim, *drill.gap, dice).first + *drill.offset)};
    return fault;
  }
  // The longest outage comes early, so that it meets most of the load.
  const Time at = drill.gap ? moments.pick(victim, *drill.gap, dice.with("at"))
                            : std::min({moments.pick(victim, dice.with(1)), moments.pick(victim, dice.with(2)),
                                        moments.pick(victim, dice.with(3)), moments.pick(victim, dice.with(4))});
  fault.at = {.center = just_after(at)};
  return fault;
}

// Picks a moment while the earlier fault lasts, while the system recovers from it, or without regard to it.
Time Planner::moment_after(const FaultSpec& earlier, Victim victim, const Moments& moments, Dice dice) const {
  const Time end = earlier.at->center + earlier.downtime.center;
  switch (dice.with("when").bits() % 5) {
    case 0: return earlier.at->center + any_scale(10 * microsecond, earlier.downtime.center, dice);
    case 1: return earlier.at->center + static_cast<Time>(dice.unit() * static_cast<double>(earlier.downtime.center));
    case 2: return end + any_scale(100 * microsecond, 20 * second, dice);
    case 3: return end + static_cast<Time>(dice.unit() * static_cast<double>(200 * millisecond + 20 * round_trip_));
    default: return exposed_moment(victim, moments, dice);
  }
}

std::vector<FaultSpec> Planner::schedule(std::uint64_t number, const Moments& moments) const {
  const Dice dice = dice_.with(number);
  if (const Drill* drill = drill_for(number)) {
    return {fault_for(*drill, moments, dice)};
  }
  // The kinds take turns, and every other schedule has a single fault, so that a small budget covers the simple cases.
  const std::size_t count =
      number % 2 == 0 || most_faults_ == 1 ? 1 : 2 + dice.with("count").bits() % (most_faults_ - 1);
  std::vector<FaultSpec> faults;
  for (std::size_t index = 0; index < count; ++index) {
    const Dice own = dice.with(index);
    FaultSpec fault = armed(
        index == 0 ? fault_choices_[number / 2 % fault_choices_.size()] : follow_up(fault_choices_, own.with("kind")),
        own);
    const Victim victim = victim_of(fault.kind);
    fault.at = {.center = just_after(index == 0 ? exposed_moment(victim, moments, own.with("at"))
                                                : moment_after(faults.back(), victim, moments, own.with("at")))};
    faults.push_back(std::move(fault));
  }
  std::stable_sort(faults.begin(), faults.end(),
                   [](const FaultSpec& left, const FaultSpec& right) { return left.at->center < right.at->center; });
  return faults;
}

}  // namespace brokersim::hunt
