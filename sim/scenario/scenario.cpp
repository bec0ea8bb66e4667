#include "sim/scenario/scenario.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "core/amqp/content.hpp"
#include "sim/scenario/assumptions.hpp"
#include "sim/scenario/schema.hpp"

namespace brokersim {
namespace {

const Node& item(const Node& document, std::string_view list, std::size_t index) {
  return document.find(list)->items[index];
}

/// The node of the key in the first of these mappings that has it, for the line of a message.
const Node& nearest_node(std::initializer_list<const Node*> mappings, std::string_view key) {
  for (const Node* mapping : mappings) {
    if (const Node* found = mapping != nullptr ? mapping->find(key) : nullptr) {
      return *found;
    }
  }
  return **std::rbegin(mappings);
}

void check_known(const Node& node, const char* what, const std::string& name, const std::vector<std::string>& known) {
  if (std::find(known.begin(), known.end(), name) == known.end()) {
    throw node.error(fmt::format("there is no {} '{}'. {}", what, name, suggestion(name, known)));
  }
}

/// Checks what one key cannot know alone: that names refer to something.
class CrossCheck {
 public:
  CrossCheck(Scenario& scenario, const Node& document)
      : scenario_(scenario), document_(document), vhosts_(scenario.topology.vhost_names()) {
    for (const std::string& vhost : vhosts_) {
      queues_[vhost] = scenario.topology.queue_names(vhost);
      exchanges_[vhost] = scenario.topology.exchange_names(vhost);
    }
  }

  void run() {
    for (std::size_t index = 0; index < scenario_.publishers.size(); ++index) {
      check(scenario_.publishers[index], item(document_, "publishers", index));
    }
    for (std::size_t index = 0; index < scenario_.consumers.size(); ++index) {
      check(scenario_.consumers[index], item(document_, "consumers", index));
    }
    for (std::size_t index = 0; index < scenario_.faults.size(); ++index) {
      check(scenario_.faults[index], item(document_, "faults", index));
    }
  }

 private:
  void check_client(ClientSpec& client, const Node& node) {
    if (client.name.empty() || std::find(clients_.begin(), clients_.end(), client.name) != clients_.end()) {
      throw node.find("name")->error(fmt::format("the name '{}' is empty or taken by another client", client.name));
    }
    clients_.push_back(client.name);
    client.vhost = node.text_of("vhost", scenario_.topology.default_vhost);
    check_known(nearest_node({&node}, "vhost"), "vhost", client.vhost, vhosts_);
  }

  void check_in_vhost(const Node& node, const char* what, const ClientSpec& client, const std::string& name,
                      const std::map<std::string, std::vector<std::string>>& by_vhost) const {
    const auto has_it = [&](const auto& entry) {
      return std::find(entry.second.begin(), entry.second.end(), name) != entry.second.end();
    };
    if (has_it(*by_vhost.find(client.vhost))) {
      return;
    }
    if (const auto other = std::find_if(by_vhost.begin(), by_vhost.end(), has_it); other != by_vhost.end()) {
      throw node.error(fmt::format("there is no {} '{}' in vhost '{}'. Did you mean vhost: {}?", what, name,
                                   client.vhost, other->first));
    }
    check_known(node, what, name, by_vhost.at(client.vhost));
  }

  void check(PublisherSpec& publisher, const Node& node) {
    check_client(publisher, node);
    const Node* classes = node.find("classes");
    std::set<std::string> names;
    for (std::size_t index = 0; index < publisher.classes.size(); ++index) {
      const MessageClass& message = publisher.classes[index];
      const Node* own = classes != nullptr && !classes->items.empty() ? &classes->items[index] : nullptr;
      if (!names.insert(message.name).second) {
        throw nearest_node({own, &node}, "name").error("there are two classes called '" + message.name + "'");
      }
      classes_.push_back(message.name);
      if (!message.exchange.empty()) {
        check_exchange(nearest_node({own, &node}, "exchange"), publisher, message.exchange);
      }
      for (const std::string& queue : message.must_reach) {
        check_in_vhost(nearest_node({own, &node}, "must_reach"), "queue", publisher, queue, queues_);
      }
      if (const core::Content content("", "", {{"headers", {message.headers}}}); !content.defect().empty()) {
        throw nearest_node({own, &node}, "headers").error(content.defect());
      }
    }
    const Node* confirm = node.find("confirm");
    if (confirm != nullptr && !confirm->items.empty() && confirm->find("strategy") == nullptr) {
      throw confirm->error("confirm: the key 'strategy' is missing, and without it the others have no effect");
    }
  }

  void check_exchange(const Node& node, const ClientSpec& client, const std::string& name) const {
    check_in_vhost(node, "exchange", client, name, exchanges_);
    for (const Topology::Exchange& exchange : scenario_.topology.exchanges) {
      if (exchange.declaration.internal && exchange.declaration.exchange == name && exchange.vhost == client.vhost) {
        throw node.error("the exchange '" + name + "' is internal, so the broker refuses every publish to it");
      }
    }
  }

  void check(ConsumerSpec& consumer, const Node& node) {
    check_client(consumer, node);
    consumers_.push_back(consumer.name);
    check_in_vhost(*node.find("queue"), "queue", consumer, consumer.queue, queues_);
    std::set<std::string> names;
    for (std::size_t index = 0; index < consumer.class_handlers.size(); ++index) {
      const std::string& name = consumer.class_handlers[index].class_name;
      check_known(item(node, "classes", index), "message class", name, classes_);
      if (!names.insert(name).second) {
        throw item(node, "classes", index).error("the class '" + name + "' is given twice");
      }
    }
  }

  void check(const FaultSpec& fault, const Node& node) const {
    if (!fault.at && !fault.every) {
      throw node.error("a fault needs 'at' or 'every'");
    }
    if (!fault.every && (fault.count || fault.until)) {
      throw node.error("'count' and 'until' need 'every'");
    }
    const Node* target = node.find("target");
    if (target == nullptr) {
      return;
    }
    if (stops_the_broker(fault.kind)) {
      check_known(*target, "node", fault.target, {"node1"});
    } else if (fault.kind == FaultKind::consumer_crash) {
      check_known(*target, "consumer", fault.target, consumers_);
    } else {
      check_known(*target, "client", fault.target, clients_);
    }
  }

  Scenario& scenario_;
  const Node& document_;
  std::vector<std::string> vhosts_;
  std::map<std::string, std::vector<std::string>> queues_;
  std::map<std::string, std::vector<std::string>> exchanges_;
  std::vector<std::string> clients_;
  std::vector<std::string> consumers_;
  std::vector<std::string> classes_;
};

}  // namespace

const HandlerSpec& ConsumerSpec::handler_for(const std::string& class_name) const {
  const auto found = std::find_if(class_handlers.begin(), class_handlers.end(),
                                  [&](const HandlerSpec& candidate) { return candidate.class_name == class_name; });
  return found != class_handlers.end() ? *found : handler;
}

Scenario read_scenario(const Source& source) {
  const Node& document = source.document();
  Scenario scenario{.name = source.default_name()};
  read_keys(document, keys_of(scenario));
  scenario.topology = read_topology(source.definitions(), &document);
  CrossCheck(scenario, document).run();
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
