#include "sim/scenario/cross_check.hpp"

#include <fmt/format.h>

#include <map>
#include <set>
#include <unordered_set>

#include "core/amqp/content.hpp"
#include "sim/scenario/real_clients.hpp"

namespace brokersim {
namespace {

const DocumentNode& item(const DocumentNode& document, std::string_view list, std::size_t index) {
  return document.find(list)->items[index];
}

/// Finds the key in the first mapping that has it, or else returns the last mapping. Errors take their line from it.
const DocumentNode& nearest_node(std::initializer_list<const DocumentNode*> mappings, std::string_view key) {
  for (const DocumentNode* mapping : mappings) {
    if (const DocumentNode* found = mapping != nullptr ? mapping->find(key) : nullptr) {
      return *found;
    }
  }
  return **std::rbegin(mappings);
}

/// Names that are quick to search, and that keep the order of the file for suggestions.
class NameList {
 public:
  NameList() = default;
  explicit NameList(std::vector<std::string> names) : all_(std::move(names)), known_(all_.begin(), all_.end()) {}

  void add(const std::string& name) {
    all_.push_back(name);
    known_.insert(name);
  }

  [[nodiscard]] bool has(const std::string& name) const { return known_.contains(name); }
  [[nodiscard]] const std::vector<std::string>& all() const { return all_; }

 private:
  std::vector<std::string> all_;
  std::unordered_set<std::string> known_;
};

void check_known(const DocumentNode& node, const char* what, const std::string& name, const NameList& known) {
  if (!known.has(name)) {
    throw node.error(fmt::format("there is no {} '{}'. {}", what, name, suggestion(name, known.all())));
  }
}

class CrossCheck {
 public:
  CrossCheck(Scenario& scenario, const DocumentNode& document)
      : scenario_(scenario),
        document_(document),
        vhosts_(scenario.topology.vhost_names()),
        nodes_(scenario.broker.node_names()),
        fault_nodes_(nodes_) {
    for (const std::string& vhost : vhosts_.all()) {
      queues_.try_emplace(vhost);
      exchanges_[vhost] = NameList(scenario.topology.exchange_names(vhost));
    }
    for (const Topology::Queue& queue : scenario.topology.queues) {
      queues_[queue.vhost].add(queue.declaration.queue);
      qualified_queues_.add(qualified_name(queue.vhost, queue.declaration.queue));
    }
    for (const Topology::Exchange& exchange : scenario.topology.exchanges) {
      if (!exchange.declaration.exchange.starts_with("amq.")) {
        own_exchanges_.add(qualified_name(exchange.vhost, exchange.declaration.exchange));
      }
      if (exchange.declaration.internal) {
        internal_exchanges_.emplace(exchange.vhost, exchange.declaration.exchange);
      }
    }
    for (const ChangeSpec& change : scenario.changes) {
      if (change.kind == ChangeSpec::Kind::declare_queue) {
        queues_[change.vhost].add(change.name);
        qualified_queues_.add(qualified_name(change.vhost, change.name));
      } else if (change.kind == ChangeSpec::Kind::declare_exchange) {
        exchanges_[change.vhost].add(change.name);
        own_exchanges_.add(qualified_name(change.vhost, change.name));
      }
    }
    fault_nodes_.add("leader");
    fault_nodes_.add("random");
    if (scenario.broker.nodes > 1) {
      fault_nodes_.add("follower");
    }
  }

  /// For a scenario whose clients have been checked before.
  void check_fault(const FaultSpec& fault, const DocumentNode& node) {
    for (const PublisherSpec& publisher : scenario_.publishers) {
      clients_.add(publisher.name);
      publishers_.add(publisher.name);
    }
    for (const ConsumerSpec& consumer : scenario_.consumers) {
      (consumer.shovel ? shovels_ : clients_).add(consumer.name);
      consumers_.add(consumer.name);
    }
    for (const ProgramSpec& program : scenario_.programs) {
      for (NameList* role : {&clients_, &programs_, &publishers_, &consumers_}) {
        role->add(program.name);
      }
    }
    for (const DownstreamSpec& downstream : scenario_.downstreams) {
      downstreams_.add(downstream.name);
    }
    check(fault, node);
  }

  void run() {
    check_leaders();
    for (const DownstreamSpec& downstream : scenario_.downstreams) {
      if (downstreams_.has(downstream.name)) {
        throw item(document_, "downstreams", downstreams_.all().size())
            .error("there are two downstreams called '" + downstream.name + "'");
      }
      downstreams_.add(downstream.name);
    }
    for (std::size_t index = 0; index < scenario_.publishers.size(); ++index) {
      check(scenario_.publishers[index], item(document_, "publishers", index));
    }
    for (std::size_t index = 0; index < scenario_.consumers.size(); ++index) {
      check(scenario_.consumers[index], item(document_, "consumers", index));
    }
    for (std::size_t index = 0; index < scenario_.programs.size(); ++index) {
      check(scenario_.programs[index], item(document_, "programs", index));
    }
    for (const ShovelSpec& shovel : scenario_.topology.shovels) {
      check(shovel);
    }
    for (std::size_t index = 0; index < scenario_.faults.size(); ++index) {
      check(scenario_.faults[index], item(document_, "faults", index));
    }
  }

 private:
  void check_leaders() const {
    for (std::size_t index = 0; index < scenario_.broker.leaders.size(); ++index) {
      const DocumentNode& given = item(*document_.find("broker"), "leaders", index);
      check_known(given, "queue", given.key, qualified_queues_);
      check_known(given, "node", given.text, nodes_);
    }
  }

  /// The first client that names a connection decides its settings, so the others may only repeat them.
  void check_connection(const ClientSpec& client, const DocumentNode& node) {
    const auto [first, first_node] = connections_.try_emplace(client.connection, &client, &node).first->second;
    if (first->vhost != client.vhost || first->instances != client.instances) {
      throw node.error(fmt::format("'{}' shares connection '{}' with '{}', so they need the same vhost and instances",
                                   client.name, client.connection, first->name));
    }
    for (const char* key : {"node", "failover", "reconnect", "heartbeat", "silent_heartbeats", "heartbeat_check_margin",
                            "blocked_timeout"}) {
      if (const DocumentNode* own = node.find(key); own != nullptr && own->text != first_node->text_of(key)) {
        throw own->error(fmt::format("{}: '{}' shares connection '{}' with '{}', which must give the same value", key,
                                     client.name, client.connection, first->name));
      }
    }
  }

  void check_client(ClientSpec& client, const DocumentNode& node) {
    if (client.name.empty() || clients_.has(client.name)) {
      throw node.find("name")->error(fmt::format("the name '{}' is empty or taken by another client", client.name));
    }
    clients_.add(client.name);
    client.vhost = node.text_of("vhost", scenario_.topology.default_vhost);
    check_known(nearest_node({&node}, "vhost"), "vhost", client.vhost, vhosts_);
    if (const DocumentNode* given = node.find("node")) {
      check_known(*given, "node", client.node, nodes_);
    }
    if (!client.connection.empty()) {
      check_connection(client, node);
    }
  }

  void check_in_vhost(const DocumentNode& node, const char* what, const ClientSpec& client, const std::string& name,
                      const std::map<std::string, NameList>& by_vhost) const {
    const auto has_it = [&](const auto& entry) { return entry.second.has(name); };
    if (has_it(*by_vhost.find(client.vhost))) {
      return;
    }
    if (const auto other = std::find_if(by_vhost.begin(), by_vhost.end(), has_it); other != by_vhost.end()) {
      throw node.error(fmt::format("there is no {} '{}' in vhost '{}'. Did you mean vhost: {}?", what, name,
                                   client.vhost, other->first));
    }
    check_known(node, what, name, by_vhost.at(client.vhost));
  }

  void check(PublisherSpec& publisher, const DocumentNode& node) {
    check_client(publisher, node);
    publishers_.add(publisher.name);
    const DocumentNode* classes = node.find("classes");
    std::set<std::string> names;
    for (std::size_t index = 0; index < publisher.classes.size(); ++index) {
      const MessageClass& message = publisher.classes[index];
      const DocumentNode* own = classes != nullptr && !classes->items.empty() ? &classes->items[index] : nullptr;
      if (!names.insert(message.name).second) {
        throw nearest_node({own, &node}, "name").error("there are two classes called '" + message.name + "'");
      }
      classes_.add(message.name);
      if (!message.exchange.empty() && (publisher.declares || exchanges_.at(publisher.vhost).has(message.exchange))) {
        check_exchange(nearest_node({own, &node}, "exchange"), publisher, message.exchange);
      }
      for (const std::string& queue : message.declared_queues) {
        const DocumentNode& given = nearest_node({own, &node}, "declare_queues");
        if (!publisher.declares) {
          throw given.error("declare_queues: a publisher with `declare: false` declares nothing");
        }
        check_in_vhost(given, "queue", publisher, queue, queues_);
      }
      for (const std::string& queue : message.must_reach) {
        check_in_vhost(nearest_node({own, &node}, "must_reach"), "queue", publisher, queue, queues_);
      }
      if (const core::Content content("", "", {{"headers", {message.headers}}}); !content.defect().empty()) {
        throw nearest_node({own, &node}, "headers").error(content.defect());
      }
    }
    const DocumentNode* confirm = node.find("confirm");
    if (confirm != nullptr && !confirm->items.empty() && confirm->find("strategy") == nullptr) {
      throw confirm->error("confirm: the key 'strategy' is missing, and without it the others have no effect");
    }
    if (const DocumentNode* when = node.find("declare_on"); when != nullptr && !publisher.declares) {
      throw when->error("declare_on: a publisher with `declare: false` declares nothing");
    }
  }

  void check_exchange(const DocumentNode& node, const ClientSpec& client, const std::string& name) const {
    check_in_vhost(node, "exchange", client, name, exchanges_);
    if (internal_exchanges_.contains({client.vhost, name})) {
      throw node.error("the exchange '" + name + "' is internal, so the broker refuses every publish to it");
    }
  }

  void check(ConsumerSpec& consumer, const DocumentNode& node) {
    check_client(consumer, node);
    consumers_.add(consumer.name);
    for (const std::string& queue : consumer.queues) {
      check_in_vhost(*node.find("queue"), "queue", consumer, queue, queues_);
    }
    if (consumer.max_concurrency > consumer.concurrency && consumer.shares_channel) {
      throw nearest_node({&node}, "max_concurrency").error("max_concurrency: it needs `channel: per_worker`");
    }
    if (consumer.polls && consumer.queues.size() > 1) {
      throw node.find("queue")->error("queue: `fetch: get` takes one queue, and not a list");
    }
    check_handler(consumer, consumer.handler, nearest_node({&node}, "handler"));
    const std::uint32_t window = consumer.window();
    if (window > 0 && consumer.batch.size > window && !consumer.batch.timeout) {
      throw node.find("batch")->error("batch: a size above the prefetch is never reached, so it needs a timeout");
    }
    std::set<std::string> names;
    for (std::size_t index = 0; index < consumer.class_handlers.size(); ++index) {
      const std::string& name = consumer.class_handlers[index].class_name;
      check_known(item(node, "classes", index), "message class", name, classes_);
      if (!names.insert(name).second) {
        throw item(node, "classes", index).error("the class '" + name + "' is given twice");
      }
      check_handler(consumer, consumer.class_handlers[index], item(node, "classes", index));
    }
  }

  void check_handler(const ConsumerSpec& consumer, const HandlerSpec& handler, const DocumentNode& node) const {
    if (!handler.downstream.empty()) {
      check_known(nearest_node({&node}, "downstream"), "downstream", handler.downstream, downstreams_);
    }
    for (const auto& onward :
         {handler.publish, handler.republish, handler.give_up ? handler.give_up->publish : std::nullopt}) {
      if (onward && !onward->exchange.value_or("").empty()) {
        check_exchange(node, consumer, *onward->exchange);
      }
    }
  }

  void check(ProgramSpec& program, const DocumentNode& node) {
    ClientSpec client{.name = program.name, .node = program.node};
    check_client(client, node);
    program.vhost = client.vhost;
    complete_program(program, scenario_, node);
    for (NameList* role : {&programs_, &publishers_, &consumers_}) {
      role->add(program.name);
    }
  }

  void check_time(const FaultSpec& fault, const DocumentNode& node) const {
    if (!fault.when) {
      if (!fault.at && !fault.every) {
        throw node.error(programs_.all().empty() ? "a fault needs 'at' or 'every'"
                                                 : "a fault needs 'at', 'every' or 'when'");
      }
      return;
    }
    const DocumentNode& when = *node.find("when");
    if (programs_.all().empty()) {
      throw when.error("when: it counts the traffic of `programs`, and there are none. Use 'at'");
    }
    if (fault.at || fault.every) {
      throw when.error("when: it goes with neither 'at' nor 'every'");
    }
    if (fault.when->count == 0) {
      throw when.error("when: it needs an event and its number, as in {publish: 3}");
    }
    if (const DocumentNode* given = when.find("program")) {
      check_known(*given, "program", given->text, programs_);
    }
  }

  void check(const ShovelSpec& shovel) {
    const DocumentNode place{.where = shovel.where};
    if (!shovel.node.empty()) {
      check_known(place, "node", shovel.node, nodes_);
    }
    if (clients_.has(shovel.client_name()) || shovels_.has(shovel.client_name())) {
      throw place.error(fmt::format("the shovel's name '{}' is taken by another client", shovel.client_name()));
    }
    if (shovel.is_modelled) {
      shovels_.add(shovel.client_name());
    }
  }

  void check(const FaultSpec& fault, const DocumentNode& node) {
    check_time(fault, node);
    if (!fault.every && (fault.count || fault.until)) {
      throw node.error("'count' and 'until' need 'every'");
    }
    const Victim victim = victim_of(fault.kind);
    const bool needs_delay = traits_of(fault.kind).has_delay;
    for (const auto& [key, applies] : {std::pair{"instance", is_client(victim)},
                                       {"direction", fault.kind == FaultKind::black_hole},
                                       {"delay", needs_delay},
                                       {"source", victim == Victim::binding},
                                       {"routing_key", victim == Victim::binding},
                                       {"every", fault.kind != FaultKind::binding_added},
                                       {"for", fault.kind != FaultKind::binding_added}}) {
      if (const DocumentNode* given = node.find(key); given != nullptr && !applies) {
        throw given->error(fmt::format("'{}' does not apply to {}", key, name_of(fault.kind)));
      }
    }
    if (needs_delay && !fault.delay) {
      throw node.error(name_of(fault.kind) + " needs a 'delay'");
    }
    check_targets(fault, node);
  }

  void check_targets(const FaultSpec& fault, const DocumentNode& node) {
    const Victim victim = victim_of(fault.kind);
    const auto candidates = candidates_for(victim);
    const char* what = candidates.first;
    const NameList& known = candidates.second;
    if (const DocumentNode* given = node.find("target"); given != nullptr && fault.targets.empty()) {
      throw given->error("target: this names nothing. Leave the key out to hit everything that this kind of fault can");
    }
    if (victim == Victim::program && programs_.all().empty()) {
      throw node.error("program_crash needs `programs`. Described clients have publisher_crash and consumer_crash");
    }
    // Real clients declare their own queues and exchanges, and name their own connections.
    const bool is_known_later =
        (scenario_.audience != Audience::described && (victim == Victim::queue || victim == Victim::exchange)) ||
        (scenario_.audience == Audience::anyone && victim == Victim::client);
    for (const std::string& target : is_known_later ? std::vector<std::string>{} : fault.targets) {
      if (!is_client(victim) || !shovels_.has(target)) {
        check_known(*node.find("target"), what, target, known);
      } else if (fault.kind != FaultKind::connection_reset) {
        throw node.find("target")->error("a shovel lives in its node, so only connection_reset can target it");
      }
    }
    const bool needs_target = victim == Victim::queue || victim == Victim::exchange ||
                              fault.kind == FaultKind::partition || (victim == Victim::binding && !fault.source);
    if (fault.kind == FaultKind::partition && scenario_.broker.nodes == 1) {
      throw node.error("a partition needs broker.nodes above 1; black_hole cuts a client off");
    }
    if (needs_target && fault.targets.empty()) {
      throw node.error(fmt::format("{} needs a 'target', the {}", name_of(fault.kind), what));
    }
    const auto& bindings = scenario_.topology.bindings;
    if (victim == Victim::binding &&
        std::none_of(bindings.begin(), bindings.end(), [&](const auto& binding) { return fault.aims_at(binding); })) {
      throw node.error(name_of(fault.kind) + ": no binding of the topology has this target, source and routing key");
    }
    const auto check_instance = [&](const ClientSpec& client) {
      if (fault.instance > client.instances && known.has(client.name) && fault.aims_at(client.name)) {
        throw node.find("instance")->error(fmt::format("instance: '{}' has only {}", client.name, client.instances));
      }
    };
    std::for_each(scenario_.publishers.begin(), scenario_.publishers.end(), check_instance);
    std::for_each(scenario_.consumers.begin(), scenario_.consumers.end(), check_instance);
  }

  [[nodiscard]] std::pair<const char*, const NameList&> candidates_for(Victim victim) {
    switch (victim) {
      case Victim::node: return {"node", fault_nodes_};
      case Victim::client: return {"client", clients_};
      case Victim::publisher: return {"publisher", publishers_};
      case Victim::consumer: return {"consumer", consumers_};
      case Victim::queue: return {"queue", qualified_queues_};
      case Victim::exchange: return {"exchange", own_exchanges_};
      case Victim::downstream: return {"downstream", downstreams_};
      case Victim::program: return {"program", programs_};
      case Victim::binding: break;
    }
    if (destinations_.all().empty()) {
      for (const Topology::Binding& binding : scenario_.topology.bindings) {
        destinations_.add(qualified_name(binding.vhost, binding.declaration.destination));
      }
    }
    return {"destination of a binding", destinations_};
  }

  Scenario& scenario_;
  const DocumentNode& document_;
  NameList vhosts_;
  NameList nodes_;
  NameList fault_nodes_;
  /// The list is filled only when a fault needs it.
  NameList destinations_;
  std::set<std::pair<std::string, std::string>> internal_exchanges_;
  std::map<std::string, NameList> queues_;
  std::map<std::string, NameList> exchanges_;
  NameList clients_;
  NameList publishers_;
  NameList consumers_;
  NameList shovels_;
  NameList programs_;
  NameList downstreams_;
  NameList qualified_queues_;
  /// The exchanges that can be deleted, with their vhosts.
  NameList own_exchanges_;
  std::map<std::string, std::pair<const ClientSpec*, const DocumentNode*>> connections_;
  NameList classes_;
};

}  // namespace

void cross_check(Scenario& scenario, const DocumentNode& document) { CrossCheck(scenario, document).run(); }

FaultSpec read_fault(Scenario& scenario, const DocumentNode& node) {
  FaultSpec fault;
  read_keys(node, keys_of(fault));
  CrossCheck(scenario, node).check_fault(fault, node);
  return fault;
}

}  // namespace brokersim
