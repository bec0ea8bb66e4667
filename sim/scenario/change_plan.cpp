#include "sim/scenario/change_plan.hpp"

#include <fmt/format.h>

#include <set>

#include "sim/scenario/shovels.hpp"
#include "sim/scenario/topology_change.hpp"
#include "sim/scenario/version_notes.hpp"

namespace brokersim {
namespace {

using StepKind = ChangeSpec::Kind;

InputError mistake_in(const ChangeSpec& change, const std::string& text) {
  return {change.where.value_or(Location{}), fmt::format("{}: {}", name_of(change.kind), text)};
}

/// Gives the step and its object the same vhost and name.
void complete(ChangeSpec& change, const std::string& default_vhost) {
  const auto take = [&](auto& object, const std::string& name) {
    change.name = name;
    change.vhost = object.vhost = object.vhost.empty() ? default_vhost : object.vhost;
    object.where = change.where.value_or(Location{});
  };
  switch (change.kind) {
    case StepKind::declare_queue: take(change.queue, change.queue.declaration.queue); break;
    case StepKind::declare_exchange: take(change.exchange, change.exchange.declaration.exchange); break;
    case StepKind::bind:
    case StepKind::unbind:
      take(change.binding, change.binding.declaration.destination);
      change.binding.declaration.unbind = change.kind == StepKind::unbind;
      break;
    case StepKind::set_policy: take(change.policy, change.policy.declaration.name); break;
    default: change.vhost = change.vhost.empty() ? default_vhost : change.vhost;
  }
}

/// A step that forgets its `vhost` looks in the wrong one, so an error says which that was.
std::string place_of(const ChangeSpec& change, const Topology& topology) {
  return topology.vhost_names().size() > 1 ? fmt::format(" in the vhost '{}'", change.vhost) : "";
}

void check_is_among(const ChangeSpec& change, const char* what, const std::string& name,
                    const std::vector<std::string>& known, const std::string& place = "") {
  if (std::find(known.begin(), known.end(), name) == known.end()) {
    throw mistake_in(change,
                     fmt::format("there is no {} '{}'{} by then. {}", what, name, place, suggestion(name, known)));
  }
}

void check_queue(const ChangeSpec& change, const std::string& name, const Topology& topology) {
  const auto is_named = [&](const Topology::Queue& queue) { return queue.declaration.queue == name; };
  const std::vector<std::string> known = topology.queue_names(change.vhost);
  if (const auto other = std::ranges::find_if(topology.queues, is_named);
      other != topology.queues.end() && std::ranges::find(known, name) == known.end()) {
    throw mistake_in(change, fmt::format("there is no queue '{}'{} by then. Did you mean vhost: {}?", name,
                                         place_of(change, topology), other->vhost));
  }
  check_is_among(change, "queue", name, known, place_of(change, topology));
}

/// RabbitMQ accepts the removal of what is not there, so a slip in such a step would pass unnoticed.
void check_removal(const ChangeSpec& change, const Topology& before) {
  std::vector<std::string> known;
  const std::string place = place_of(change, before);
  if (change.kind == StepKind::delete_queue) {
    check_queue(change, change.name, before);
  } else if (change.kind == StepKind::delete_exchange) {
    check_is_among(change, "exchange", change.name, before.exchange_names(change.vhost), place);
  } else if (change.kind == StepKind::clear_policy) {
    for (const Topology::Policy& policy : before.policies) {
      if (policy.vhost == change.vhost && !policy.declaration.is_operator_policy) {
        known.push_back(policy.declaration.name);
      }
    }
    check_is_among(change, "policy", change.name, known, place);
  } else if (change.kind == StepKind::unbind) {
    for (const Topology::Binding& binding : before.bindings) {
      if (const core::method::Bind& bind = binding.declaration;
          binding.vhost == change.vhost && bind.destination == change.name) {
        known.push_back(fmt::format("'{}' with the key '{}'{}", bind.source, bind.routing_key,
                                    bind.arguments.empty() ? "" : " and arguments"));
      }
    }
    throw mistake_in(change, fmt::format("'{}' has no such binding{} by then. {}", change.name, place,
                                         known.empty() ? "It has none at all" : "It is bound to " + known.front()));
  }
}

void check_shovel_step(const ChangeSpec& change, const Topology& topology) {
  check_queue(change, change.name, topology);
  check_queue(change, change.destinations.front(), topology);
  if (change.name == change.destinations.front()) {
    throw mistake_in(change, "`from` and `to` are the same queue");
  }
}

/// Why RabbitMQ cannot go from one release to the other in one step; empty if it can.
std::string obstacle_to_upgrade(const Release& from, const Release& to) {
  if (is_older(to.name(), {from.numbers()[0], from.numbers()[1], 0})) {
    return fmt::format("RabbitMQ cannot be downgraded from {} to {}", from.name(), to.name());
  }
  for (const auto& [needed, by] : {std::pair{std::array{3, 13, 0}, std::array{4, 0, 0}}, {{4, 2, 0}, {4, 3, 0}}}) {
    if (is_older(from.name(), needed) && !is_older(to.name(), by)) {
      return fmt::format("a node of RabbitMQ {} does not start on the data of {}. Upgrade to {}.{} first", to.name(),
                         from.name(), needed[0], needed[1]);
    }
  }
  return "";
}

// An upgraded broker keeps its metadata store until 4.3, which has only Khepri.
void plan_upgrade(ChangeSpec& change, BrokerSpec& broker, const Topology& topology, std::vector<std::string>& notes) {
  const Release release(change.version);
  change.refusal = obstacle_to_upgrade(broker.release, release);
  if (!change.refusal.empty()) {
    return;
  }
  broker.has_khepri = broker.limits().has_khepri || release.version() == core::Version::v4_3;
  broker.release = release;
  change.limits = broker.limits();
  notes.push_back(
      fmt::format("From the upgrade's last restart on, the rules are those of RabbitMQ {}.", change.version));
  if (std::string note = release.note(); !note.empty()) {
    notes.push_back(std::move(note));
  }
  note_version_surprises(broker, topology, notes);
}

void add_shovel_for(ChangeSpec& change, Scenario& scenario, std::set<std::string>& names) {
  ShovelSpec shovel{.vhost = change.vhost,
                    .name = change.name,
                    .where = change.where.value_or(Location{}),
                    .is_written = true,
                    .source = {.vhost = change.vhost, .queue = change.name},
                    .destination = {.vhost = change.vhost, .queue = change.destinations.front()},
                    .ack_mode = change.ack_mode,
                    .prefetch = change.prefetch,
                    .reconnect_delay = 5 * second,
                    .step = &change - scenario.changes.data()};
  for (int number = 2; !names.insert(shovel.client_name()).second; ++number) {
    shovel.name = fmt::format("{} ({})", change.name, number);
  }
  change.consumer = scenario.consumers.size();
  scenario.consumers.push_back(consumer_for(shovel));
}

ConsumerSpec& consumer_of(ChangeSpec& change, Scenario& scenario) {
  std::vector<std::string> known;
  for (ConsumerSpec& consumer : scenario.consumers) {
    if (consumer.shovel) {
      continue;
    }
    if (consumer.name == change.name && !consumer.connection.empty()) {
      throw mistake_in(change, fmt::format("'{}' has the shared connection '{}', and a step acts on whole processes. "
                                           "Give it a connection of its own",
                                           consumer.name, consumer.connection));
    }
    if (consumer.name == change.name) {
      change.consumer = known.size();
      change.vhost = consumer.vhost;
      return consumer;
    }
    known.push_back(consumer.name);
  }
  throw mistake_in(change, fmt::format("there is no consumer '{}'. {}", change.name, suggestion(change.name, known)));
}

void add_queues_for(const ChangeSpec& move, ConsumerSpec& consumer, const Scenario& scenario) {
  if (consumer.polls || move.destinations.empty()) {
    throw mistake_in(move, consumer.polls ? "a consumer with `fetch: get` cannot move. Scale it to 0, and start another"
                                          : "`to` names no queue");
  }
  std::vector<std::string> queues = scenario.topology.queue_names(consumer.vhost);
  for (const ChangeSpec& change : scenario.changes) {
    if (change.kind == StepKind::declare_queue && change.vhost == consumer.vhost) {
      queues.push_back(change.name);
    }
  }
  for (const std::string& queue : move.destinations) {
    check_is_among(move, "queue", queue, queues, place_of(move, scenario.topology));
    if (!consumer.consumes(queue)) {
      consumer.queues.push_back(queue);
      ++consumer.later_queues;
    }
  }
}

}  // namespace

void check_changes(Scenario& scenario, const DocumentNode& document) {
  if (scenario.changes.empty()) {
    return;
  }
  if (scenario.audience != Audience::described) {
    throw document.find("changes")->error("changes: they are rehearsed with described clients, by `brokersim run`");
  }
  const std::vector<std::string> vhosts = scenario.topology.vhost_names();
  Topology topology = scenario.topology;
  BrokerSpec broker = scenario.broker;
  for (std::size_t index = 0; index < scenario.changes.size(); ++index) {
    ChangeSpec& change = scenario.changes[index];
    const DocumentNode& node = document.find("changes")->items[index];
    if (!change.where || (change.at && change.after)) {
      throw node.error(change.where ? "a step takes `at` or `after`, not both"
                                    : "a step needs something to do, such as declare_queue, bind or shovel");
    }
    complete(change, topology.default_vhost);
    check_is_among(change, "vhost", change.vhost, vhosts);
    if (change.kind == StepKind::shovel) {
      check_shovel_step(change, topology);
    } else if (change.kind == StepKind::upgrade) {
      plan_upgrade(change, broker, topology, scenario.notes);
    } else if (change.if_empty || change.if_unused || (change.changes_topology() && !carry_out(change, topology))) {
      // The broker may refuse a conditional deletion, and so a later step may find the object still there.
      check_removal(change, topology);
    }
  }
}

void prepare_clients_for_changes(Scenario& scenario) {
  std::set<std::string> names;
  for (std::size_t index = 0; index < scenario.consumers.size() && !scenario.changes.empty(); ++index) {
    names.insert(scenario.consumers[index].name);
  }
  for (ChangeSpec& change : scenario.changes) {
    if (change.kind == StepKind::shovel) {
      add_shovel_for(change, scenario, names);
    } else if (change.kind == StepKind::move_consumer) {
      add_queues_for(change, consumer_of(change, scenario), scenario);
    } else if (change.kind == StepKind::scale_consumer) {
      ConsumerSpec& consumer = consumer_of(change, scenario);
      consumer.later_instances += std::max(consumer.instances, change.instances) - consumer.instances;
      consumer.instances = std::max(consumer.instances, change.instances);
    }
  }
}

Time end_of_changes(const Scenario& scenario) {
  Time end = 0;
  Time latest = 0;
  for (const ChangeSpec& change : scenario.changes) {
    const Time nodes = change.restarts_nodes() ? scenario.broker.nodes : 1;
    end = change.at.value_or(end + change.after.value_or(0)) + nodes * change.downtime + (nodes - 1) * change.pause;
    end = std::min(end, longest_span);
    latest = std::max(latest, end);
  }
  return latest;
}

}  // namespace brokersim
