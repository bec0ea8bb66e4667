#include "sim/jobs/audit/survey.hpp"

#include <algorithm>

#include "sim/scenario/install.hpp"

namespace brokersim::audit {
namespace {

bool belongs_to_a_plugin(const core::Table& arguments) { return arguments.contains("x-internal-purpose"); }

std::vector<const Arrival*> lookup(const std::map<const core::Queue*, std::vector<const Arrival*>>& lists,
                                   const core::Queue& queue) {
  const auto found = lists.find(&queue);
  return found != lists.end() ? found->second : std::vector<const Arrival*>{};
}

}  // namespace

Survey::Survey(const Topology& topology, const BrokerSpec& broker, core::VirtualHost& vhost)
    : topology_(topology), broker_(broker), vhost_(vhost) {
  for (const Topology::Queue& queue : topology.queues) {
    if (queue.vhost == vhost.name() && !queue.is_inferred) {
      written_[queue.declaration.queue] = &queue;
    }
  }
  for (const auto& [name, queue] : written_) {
    if (!belongs_to_a_plugin(queue->declaration.arguments)) {
      queues_.push_back(vhost.find_queue(name));
    }
  }
  for (const auto& [name, exchange] : vhost.exchanges()) {
    const bool is_built_in = name.empty() || name.starts_with("amq.");
    const bool is_in_use = !exchange.bindings().empty() && !exchange.declaration().internal;
    if ((!is_built_in || is_in_use) && !belongs_to_a_plugin(exchange.declaration().arguments)) {
      exchanges_.push_back(&exchange);
    }
  }
  find_targets();
  find_relays();
  publish_probes();
  follow_dead_letters();
}

const Topology::Queue* Survey::written(const core::Queue& queue) const {
  const auto found = written_.find(queue.name());
  return found != written_.end() ? found->second : nullptr;
}

bool Survey::is_modelled(const core::Queue& queue) const {
  return written(queue) != nullptr && written(queue)->is_modelled;
}

void Survey::find_targets() {
  const core::Policies& policies = vhost_.policies();
  for (const core::Policy& policy : policies.all()) {
    targets_[&policy] = {};
  }
  for (const auto& [name, written] : written_) {
    const core::Queue* queue = vhost_.find_queue(name);
    for (const core::Policy* policy : policies.aiming_at({name, queue->type()})) {
      targets_[policy].has_any = true;
      if (!belongs_to_a_plugin(written->declaration.arguments)) {
        targets_[policy].queues.push_back(queue);
      }
    }
  }
  const std::set<const core::Exchange*> own(exchanges_.begin(), exchanges_.end());
  for (const auto& [name, exchange] : vhost_.exchanges()) {
    for (const core::Policy* policy : policies.aiming_at({name, std::nullopt})) {
      targets_[policy].has_any |= !name.empty();
      if (own.contains(&exchange)) {
        targets_[policy].exchanges.push_back(&exchange);
      }
    }
  }
}

void Survey::find_relays() {
  for (const ShovelSpec& shovel : topology_.shovels) {
    if (shovel.is_modelled && shovel.destination.vhost == vhost_.name() && shovel.destination.exchange) {
      relays_.insert(*shovel.destination.exchange);
    }
  }
  for (const core::Queue* queue : queues_) {
    if (const auto& address = queue->settings().dead_letters) {
      relays_.insert(address->exchange);
    }
  }
  for (const core::Exchange* exchange : exchanges_) {
    if (exchange->alternate() && exchange->alternate() != exchange->name()) {
      relays_.insert(*exchange->alternate());
      alternates_.insert(*exchange->alternate());
    }
    for (const core::Binding& binding : exchange->bindings()) {
      if (binding.to_exchange) {
        relays_.insert(binding.destination);
      }
    }
  }
}

void Survey::publish_probes() {
  std::set<std::string> bound;
  for (const auto& [name, exchange] : vhost_.exchanges()) {
    std::set<std::string> own;
    for (const core::Binding& binding : exchange.bindings()) {
      if (!binding.to_exchange) {
        own.insert(binding.destination);
      }
    }
    bound.insert(own.begin(), own.end());
    for (const Probe& probe : probes_for(exchange)) {
      for (const core::Queue* queue : route(probe)) {
        arrive(*queue, probe, !own.contains(queue->name()));
      }
    }
  }
  for (const ShovelSpec& shovel : topology_.shovels) {
    if (const ShovelSpec::End& to = shovel.destination; shovel.is_modelled && to.vhost == vhost_.name() && to.queue) {
      arrive(*vhost_.find_queue(*to.queue), {"", *to.queue}, true);
    }
  }
  // A queue without bindings is fed by name. A queue behind an exchange that is not modelled gets unknown keys.
  for (const core::Queue* queue : queues_) {
    if (!by_queue_.contains(queue)) {
      arrive(*queue, {"", queue->name(), {}, bound.contains(queue->name())}, false);
    }
  }
}

void Survey::follow_dead_letters() {
  // The list grows on the way, and a deque keeps its elements in place.
  for (std::size_t index = 0; index < arrivals_.size(); ++index) {
    Arrival& arrival = arrivals_[index];
    if (!arrival.queue->settings().dead_letters) {
      continue;
    }
    for (const core::Queue* target : dead_letter_route(*arrival.queue, arrival.probe)) {
      arrival.next.push_back(arrive(*target, dead_letter_of(*arrival.queue, arrival.probe), true));
      by_dead_letter_target_[target].push_back(&arrival);
    }
  }
}

std::size_t Survey::arrive(const core::Queue& queue, const Probe& probe, bool is_relayed) {
  const auto [place, is_new] = known_arrivals_.try_emplace({queue.id(), probe.key, probe.headers}, arrivals_.size());
  if (is_new) {
    by_queue_[&queue].push_back(&arrivals_.emplace_back(Arrival{&queue, probe}));
  }
  Arrival& arrival = arrivals_[place->second];
  arrival.is_relayed |= is_relayed;
  arrival.probe.is_guess &= probe.is_guess;
  return place->second;
}

Queues Survey::route(const core::Content& content) const {
  const std::vector<core::Queue*>& found = vhost_.route(content).queues;
  Queues queues(found.begin(), found.end());
  std::sort(queues.begin(), queues.end(), [](auto* left, auto* right) { return left->name() < right->name(); });
  return queues;
}

Queues Survey::route(const Probe& probe) const {
  return route(core::Content(probe.exchange, probe.key, properties_of(probe)));
}

Queues Survey::dead_letter_route(const core::Queue& queue, const Probe& probe) const {
  const core::Content content(probe.exchange, probe.key, properties_of(probe));
  return route(content.dead_lettered(queue.name(), core::DeathReason::rejected, *queue.settings().dead_letters, 0));
}

const std::vector<const core::Exchange*>& Survey::downstream(const core::Exchange& exchange) const {
  std::vector<const core::Exchange*>& found = downstreams_[&exchange];
  if (!found.empty()) {
    return found;
  }
  found.push_back(&exchange);
  std::set<const core::Exchange*> seen{&exchange, nullptr};
  const auto visit = [&](const std::string& name) {
    if (const core::Exchange* next = vhost_.find_exchange(name); seen.insert(next).second) {
      found.push_back(next);
    }
  };
  for (std::size_t index = 0; index < found.size(); ++index) {
    const core::Exchange& current = *found[index];
    if (current.alternate()) {
      visit(*current.alternate());
    }
    for (const core::Binding& binding : current.bindings()) {
      if (binding.to_exchange) {
        visit(binding.destination);
      }
    }
  }
  return found;
}

bool Survey::leads_nowhere(const core::Exchange& exchange) const {
  const auto has_an_outlet = [](const core::Exchange* each) {
    return each->matching() == core::Matching::unmodelled ||
           std::any_of(each->bindings().begin(), each->bindings().end(),
                       [](const core::Binding& binding) { return !binding.to_exchange; });
  };
  if (exchange.name().empty() || has_an_outlet(&exchange)) {
    return false;
  }
  const std::vector<const core::Exchange*>& reached = downstream(exchange);
  return std::none_of(reached.begin(), reached.end(), has_an_outlet);
}

std::vector<const Arrival*> Survey::arrivals_at(const core::Queue& queue) const { return lookup(by_queue_, queue); }

std::vector<const Arrival*> Survey::dead_letters_for(const core::Queue& queue) const {
  return lookup(by_dead_letter_target_, queue);
}

Probe dead_letter_of(const core::Queue& queue, Probe probe) {
  const core::DeadLetterAddress& address = *queue.settings().dead_letters;
  probe.exchange = address.exchange;
  if (address.routing_key) {
    probe.key = *address.routing_key;
    probe.is_guess = false;
  }
  return probe;
}

IdleBroker::IdleBroker(const Topology& topology, const BrokerSpec& spec) : broker_(host_, spec.limits()) {
  install(topology, broker_);
  for (const Topology::Binding& binding : topology.dangling_bindings) {
    broker_.vhost(binding.vhost);
  }
  for (const Topology::Refusal& refusal : topology.refusals) {
    broker_.vhost(refusal.vhost);
  }
  for (const ShovelSpec& shovel : topology.shovels) {
    broker_.vhost(shovel.vhost);
    broker_.vhost(shovel.is_modelled ? shovel.destination.vhost : shovel.vhost);
  }
  for (const auto& [name, vhost] : broker_.vhosts()) {
    surveys_.emplace_back(topology, spec, broker_.vhost(name));
  }
}

}  // namespace brokersim::audit
