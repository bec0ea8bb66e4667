#include "core/virtual_host.hpp"

#include <set>
#include <tuple>

#include "core/queue/arguments.hpp"
#include "core/queue/classic_queue.hpp"
#include "core/queue/delay_store.hpp"
#include "core/queue/quorum_queue.hpp"
#include "core/queue/sink.hpp"
#include "core/support/user_error.hpp"

namespace brokersim::core {
namespace {

void check_redeclaration(const method::ExchangeDeclare& current, const method::ExchangeDeclare& received) {
  const std::string object = "exchange '" + current.exchange + "'";
  const auto check = [&](const char* field, const Value& now, const Value& asked) {
    check_same(object, field, &now, &asked);
  };
  check("type", {current.type}, {received.type});
  check("durable", {current.durable}, {received.durable});
  check("auto_delete", {current.auto_delete}, {received.auto_delete});
  check("internal", {current.internal}, {received.internal});
  check_same(object, "alternate-exchange", find(current.arguments, "alternate-exchange"),
             find(received.arguments, "alternate-exchange"));
}

}  // namespace

VirtualHost::VirtualHost(Runtime& runtime, std::string name) : runtime_(runtime), name_(std::move(name)) {
  using Builtin = std::pair<const char*, const char*>;
  for (const auto& [exchange, type] :
       {Builtin{"", "direct"}, Builtin{"amq.direct", "direct"}, Builtin{"amq.fanout", "fanout"},
        Builtin{"amq.topic", "topic"}, Builtin{"amq.headers", "headers"}, Builtin{"amq.match", "headers"}}) {
    declare_exchange({.exchange = exchange, .type = type, .durable = true});
  }
  declare_exchange({.exchange = "amq.rabbitmq.trace", .type = "topic", .durable = true, .internal = true});
}

AmqpError VirtualHost::not_found(const char* kind, const std::string& name) const {
  return {ReplyCode::not_found, std::string("no ") + kind + " '" + name + "' in vhost '" + name_ + "'"};
}

const Exchange* VirtualHost::find_exchange(const std::string& name) const {
  const auto found = exchanges_.find(name);
  return found != exchanges_.end() ? &found->second : nullptr;
}

Queue* VirtualHost::find_queue(const std::string& name) const {
  const auto found = queues_.find(name);
  return found != queues_.end() ? found->second : nullptr;
}

void VirtualHost::declare_exchange(const method::ExchangeDeclare& declaration) {
  const auto [place, is_new] = exchanges_.try_emplace(declaration.exchange, declaration);
  Exchange& exchange = place->second;
  if (!is_new) {
    check_redeclaration(exchange.declaration(), declaration);
    return;
  }
  exchange.apply_policy(policies_.definition_for({exchange.name(), std::nullopt}));
  ++topology_version_;

  const method::QueueDeclare store{.queue = "(exchange " + exchange.name() + ")", .durable = true};
  if (exchange.matching() == Matching::unmodelled) {
    exchange.attach(adopt(std::make_unique<Sink>(runtime_, *this, store, Table{})));
  } else if (exchange.delays()) {
    exchange.attach(adopt(std::make_unique<DelayStore>(runtime_, *this, store)));
    store_owners_[exchange.store()] = &exchange;
  }
}

void VirtualHost::delete_exchange(const std::string& name) {
  const auto removed = exchanges_.extract(name);
  if (removed.empty()) {
    return;
  }
  if (Queue* store = removed.mapped().store()) {
    store_owners_.erase(store);
    store->destroy(Exit::queue_deleted);
  }
  unbind_everywhere(removed.key(), true);
}

void VirtualHost::delete_transient_exchanges() {
  std::vector<std::string> names;
  for (const auto& [name, exchange] : exchanges_) {
    if (!exchange.declaration().durable) {
      names.push_back(name);
    }
  }
  for (const std::string& name : names) {
    delete_exchange(name);
  }
}

void VirtualHost::stop_plugins(NodeId node, bool is_crash) {
  for (auto& [name, exchange] : exchanges_) {
    if (auto* store = dynamic_cast<DelayStore*>(exchange.store())) {
      store->stop_on(node, is_crash);
    }
  }
}

void VirtualHost::start_plugins(NodeId node) {
  for (auto& [name, exchange] : exchanges_) {
    if (exchange.matching() == Matching::consistent_hash) {
      exchange.recover_ring();
      ++topology_version_;
    }
  }
  for (auto& [name, exchange] : exchanges_) {
    if (auto* store = dynamic_cast<DelayStore*>(exchange.store())) {
      store->start_on(node);
    }
  }
}

Queue& VirtualHost::declare_queue(const method::QueueDeclare& declaration, bool is_modelled) {
  method::QueueDeclare complete = completed(declaration, default_queue_type_);
  if (Queue* existing = find_queue(complete.queue)) {
    core::check_redeclaration(existing->declaration(), complete);
    return *existing;
  }
  check_new_queue(complete);
  const QueueType type = queue_type_of(complete);
  Table policy = policies_.definition_for(policy_target(complete.queue, type));
  std::unique_ptr<Queue> queue;
  if (!is_modelled || type == QueueType::stream) {
    queue = std::make_unique<Sink>(runtime_, *this, std::move(complete), std::move(policy));
  } else if (type == QueueType::quorum) {
    queue = std::make_unique<QuorumQueue>(runtime_, *this, std::move(complete), std::move(policy));
  } else {
    queue = std::make_unique<ClassicQueue>(runtime_, *this, std::move(complete), std::move(policy));
  }
  queues_[queue->name()] = queue.get();
  ++topology_version_;
  return adopt(std::move(queue));
}

Queue& VirtualHost::adopt(std::unique_ptr<Queue> queue) {
  queue->start();
  return *all_queues_.emplace_back(std::move(queue));
}

void VirtualHost::delete_queue(Queue& queue, Exit exit) {
  queues_.erase(queue.name());
  // Mnesia drops a transient queue without deleting the auto-delete exchanges that were bound to it.
  unbind_everywhere(queue.name(), false, exit != Exit::queue_not_durable || runtime_.limits.has_khepri);
  queue.destroy(exit);
}

void VirtualHost::unbind_everywhere(const std::string& destination, bool is_exchange, bool deletes_abandoned) {
  ++topology_version_;
  std::vector<std::string> abandoned;
  for (auto& [name, exchange] : exchanges_) {
    if (exchange.unbind_all(destination, is_exchange) && deletes_abandoned && exchange.declaration().auto_delete &&
        exchange.bindings().empty()) {
      abandoned.push_back(name);
    }
  }
  for (const std::string& name : abandoned) {
    delete_exchange(name);
  }
}

void VirtualHost::bind(const method::Bind& method) {
  const auto source = exchanges_.find(method.source);
  Binding binding{method.routing_key, method.destination, method.to_exchange, method.arguments};
  ++topology_version_;
  if (method.unbind) {
    if (source != exchanges_.end() && source->second.unbind(binding) && source->second.declaration().auto_delete &&
        source->second.bindings().empty()) {
      delete_exchange(method.source);
    }
    return;
  }
  if (source == exchanges_.end()) {
    throw not_found("exchange", method.source);
  }
  if (method.to_exchange ? !exchanges_.contains(method.destination) : !queues_.contains(method.destination)) {
    throw not_found(method.to_exchange ? "exchange" : "queue", method.destination);
  }
  source->second.check(binding);
  source->second.bind(std::move(binding));
}

PolicyTarget VirtualHost::policy_target(std::string_view queue, QueueType type) const {
  return {queue, type, type != QueueType::classic || runtime_.limits.classic_queues_take_leader_locator};
}

void VirtualHost::set_policy(Policy policy) {
  policies_.set(std::move(policy));
  apply_policies();
}

bool VirtualHost::clear_policy(const std::string& name) {
  const bool existed = policies_.clear(name, false);
  apply_policies();
  return existed;
}

void VirtualHost::apply_policies() {
  ++topology_version_;
  for (auto& [name, exchange] : exchanges_) {
    exchange.apply_policy(policies_.definition_for({name, std::nullopt}));
  }
  for (const auto& [name, queue] : queues_) {
    queue->set_policy(policies_.definition_for(policy_target(name, queue->type())));
  }
}

Route VirtualHost::route_from_store(const Queue& store, const Content& content) const {
  return find_route(store_owners_.at(&store), content);
}

Route VirtualHost::find_route(const Exchange* entrance, const Content& content) const {
  Route route{.topology_version = topology_version_};
  if (entrance == nullptr) {
    return route;
  }
  route.entrance = entrance->declaration().internal ? Route::Entrance::internal : Route::Entrance::open;

  std::set<const void*> seen{entrance};
  const auto reach = [&](Queue* queue, bool counts) {
    if (queue != nullptr && seen.insert(queue).second) {
      route.queues.push_back(queue);
      route.reaches_a_queue |= counts;
    }
  };
  if (entrance->name().empty()) {
    for (const std::string& key : content.routing_keys()) {
      reach(find_queue(key), true);
    }
    return route;
  }

  constexpr int most_hops = 1000;
  int hops = 0;
  std::vector<std::tuple<const Exchange*, bool, int>> open{{entrance, false, hops}};
  const auto visit = [&](const std::string& name, bool via_alternate) {
    if (const Exchange* next = find_exchange(name); next != nullptr && seen.insert(next).second) {
      if (hops == most_hops) {
        throw UserError("a route from exchange '" + entrance->name() +
                        "' is above the limit of 1,000 exchanges in a row");
      }
      open.emplace_back(next, via_alternate, hops + 1);
    }
  };
  while (!open.empty()) {
    const auto [exchange, via_alternate, distance] = open.back();
    hops = distance;
    open.pop_back();
    route.exchanges.push_back(exchange->name());
    if (exchange->matching() == Matching::unmodelled) {
      reach(exchange->store(), true);
      continue;
    }
    const bool is_held = exchange->delays() && requested_delay(content) > 0;
    if (is_held) {
      reach(exchange->store(), false);
    }
    const std::vector<const Binding*> matches = is_held ? std::vector<const Binding*>{} : exchange->match(content);
    if (matches.empty() && exchange->alternate()) {
      visit(*exchange->alternate(), true);
    }
    for (const Binding* binding : matches) {
      if (binding->to_exchange) {
        visit(binding->destination, via_alternate);
      } else {
        reach(find_queue(binding->destination), true);
        route.caught_by_alternate |= via_alternate;
      }
    }
  }
  std::sort(route.queues.begin(), route.queues.end(),
            [](const Queue* left, const Queue* right) { return left->id() < right->id(); });
  return route;
}

}  // namespace brokersim::core
