#include "sim/results/route_map.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <deque>
#include <set>

#include "sim/formats/output/json_object.hpp"
#include "sim/results/reach.hpp"

namespace brokersim {
namespace {

class RouteMapper {
 public:
  explicit RouteMapper(World& world) : world_(world) {
    for (const Feed& feed : world.feeds()) {
      consumers_[&feed.queue()].push_back(&feed.consumer());
    }
  }

  Json map() {
    for (const PublisherSpec& publisher : world_.scenario().publishers) {
      for (const MessageClass& message : publisher.classes) {
        follow(publisher.name, publisher.vhost, message, publisher.backlog_of);
      }
    }
    follow_programs();
    // Every consumer that the scenario names is drawn, since one that no message can get to is worth seeing.
    for (const Feed& feed : world_.feeds()) {
      if (const auto& shovel = feed.consumer().spec().shovel;
          shovel && !shovel->is_written && !node_indexes_.contains({"consumer", feed.consumer().name()})) {
        continue;
      }
      const std::size_t queue = queue_node(feed.queue());
      edge(queue, node("consumer", feed.consumer().name()), "consume");
    }
    return object_of({{"nodes", std::move(nodes_)}, {"edges", std::move(edges_)}});
  }

 private:
  /// A message on its way from a node to an exchange.
  struct Hop {
    std::size_t from;
    std::string kind;
    std::string exchange;
    std::string key;
    core::Table headers;
    std::optional<std::string> binding_key{};
    /// The exchange that the message was sent to, if it has passed through others since.
    std::optional<std::string> entrance{};
  };

  std::size_t node(const std::string& kind, const std::string& name, const std::string& type = {}) {
    const auto [place, is_new] = node_indexes_.try_emplace({kind, name}, nodes_.size());
    if (is_new) {
      nodes_.push_back(object_of({{"kind", kind}, {"name", name}, {"type", type}}));
    }
    return place->second;
  }

  std::size_t queue_node(const core::Queue& queue) {
    Accounts& accounts = world_.cluster().accounts();
    return node("queue", accounts.names()[accounts.of(queue)], name_of(queue.type()));
  }

  void edge(std::size_t from, std::size_t to, const std::string& kind, const std::string& key = {}) {
    if (drawn_.emplace(from, to, kind, key).second) {
      edges_.push_back(object_of({{"from", from}, {"to", to}, {"kind", kind}, {"key", key}}));
    }
  }

  void follow(const std::string& publisher, const std::string& vhost, const MessageClass& message,
              const std::optional<std::string>& backlog_of = {}) {
    vhost_ = &world_.cluster().broker().vhost(vhost);
    message_ = &message;
    seen_.clear();
    hops_.push_back({node("publisher", publisher), "publish", message.exchange, message.routing_key, message.headers});
    if (backlog_of) {
      enter_queue(hops_.front(), *backlog_of, "publish", "");
      hops_.pop_front();
    }
    for (; !hops_.empty(); hops_.pop_front()) {
      follow(hops_.front());
    }
    follow_shovels();
  }

  /// A program may use a new key for every message, so only its first few are drawn.
  void follow_programs() {
    constexpr std::size_t most_addresses = 50;
    const Ledger& ledger = world_.cluster().ledger();
    std::map<std::uint32_t, std::size_t> addresses;
    for (std::uint32_t index = 0; index < ledger.kind_count(); ++index) {
      const Ledger::Kind& kind = ledger.kind(index);
      if (kind.publisher >= world_.publishers().size() &&
          !(kind.message->exchange + kind.message->routing_key).empty() &&
          ++addresses[kind.publisher] <= most_addresses) {
        const ProgramSpec& program = world_.programs()[kind.publisher - world_.publishers().size()].spec;
        follow(program.name, program.vhost, *kind.message);
      }
    }
    for (const Program& program : world_.programs()) {
      for (const Account account : program.queues) {
        const std::size_t queue = queue_node(world_.cluster().accounts().first_of(account));
        edge(queue, node("consumer", program.spec.name), "consume");
      }
    }
  }

  void follow(const Hop& hop) {
    const core::Content content(hop.exchange, hop.key, {{"headers", {hop.headers}}});
    if (hop.exchange.empty()) {
      for (const std::string& key : content.routing_keys()) {
        enter_queue(hop, key, hop.kind, "");
      }
      return;
    }
    const core::Exchange* exchange = vhost_->find_exchange(hop.exchange);
    const std::string name = qualified_name(vhost_->name(), hop.exchange);
    const std::size_t here =
        exchange != nullptr ? node("exchange", name, exchange->declaration().type) : node("missing", name, "exchange");
    edge(hop.from, here, hop.kind, hop.binding_key.value_or(hop.key));
    if (exchange != nullptr && seen_.emplace(here, hop.key, hop.headers).second) {
      leave_exchange(*exchange,
                     {here, "binding", hop.exchange, hop.key, hop.headers, {}, hop.entrance.value_or(hop.exchange)},
                     content);
    }
  }

  void leave_exchange(const core::Exchange& exchange, const Hop& hop, const core::Content& content) {
    if (exchange.matching() == core::Matching::unmodelled) {
      edge(hop.from, queue_node(*exchange.store()), "binding");
      return;
    }
    const std::vector<const core::Binding*> matches = exchange.match(content);
    const bool reads_keys =
        exchange.matching() == core::Matching::direct || exchange.matching() == core::Matching::topic;
    for (const core::Binding* binding : matches) {
      const std::string key = reads_keys ? binding->key : "";
      if (binding->to_exchange) {
        hops_.push_back({hop.from, "binding", binding->destination, hop.key, hop.headers, key, hop.entrance});
      } else {
        enter_queue(hop, binding->destination, "binding", key);
      }
    }
    if (exchange.alternate()) {
      hops_.push_back({hop.from, "alternate", *exchange.alternate(), hop.key, hop.headers, "", hop.entrance});
    } else if (matches.empty()) {
      edge(hop.from, node("missing", "", "binding"), "binding", hop.key);
    }
  }

  void enter_queue(const Hop& hop, const std::string& name, const std::string& kind, const std::string& key) {
    const core::Queue* queue = vhost_->find_queue(name);
    const std::size_t here =
        queue != nullptr ? queue_node(*queue) : node("missing", qualified_name(vhost_->name(), name), "queue");
    edge(hop.from, here, kind, key);
    if (queue == nullptr || !seen_.emplace(here, hop.key, hop.headers).second) {
      return;
    }
    if (const auto& address = queue->settings().dead_letters) {
      hops_.push_back({here, "dead_letter", address->exchange, address->routing_key.value_or(hop.key), hop.headers});
    }
    for (const Consumer* consumer : consumers_[queue]) {
      if (const ShovelSpec* shovel = consumer->spec().shovel.get()) {
        const auto [exchange, routing_key] = shovel->address_for(hop.entrance.value_or(hop.exchange), hop.key);
        shovelled_.emplace_back(
            shovel, Hop{node("consumer", consumer->name()), "republish", exchange, routing_key, hop.headers});
      } else {
        follow_copies(*consumer);
      }
    }
  }

  /// What a shovel publishes is followed apart, since it may be in another vhost.
  void follow_shovels() {
    for (; !shovelled_.empty(); shovelled_.pop_front()) {
      vhost_ = &world_.cluster().broker().vhost(shovelled_.front().first->destination.vhost);
      for (hops_.push_back(shovelled_.front().second); !hops_.empty(); hops_.pop_front()) {
        follow(hops_.front());
      }
    }
  }

  void follow_copies(const Consumer& consumer) {
    // Only the consumer's handler for this class of message is followed.
    ConsumerSpec spec = consumer.spec();
    spec.handler = consumer.spec().handler_for(message_->name);
    spec.class_handlers.clear();
    for (const OnwardSpec& onward : spec.onward_publishes()) {
      core::Table headers = onward.headers;
      headers.insert(message_->headers.begin(), message_->headers.end());
      hops_.push_back({node("consumer", consumer.name()), "republish",
                       onward.exchange.value_or(onward.routing_key ? "" : message_->exchange),
                       boost::replace_all_copy(onward.routing_key.value_or("{key}"), "{key}", message_->routing_key),
                       std::move(headers)});
    }
  }

  World& world_;
  std::map<const core::Queue*, std::vector<const Consumer*>> consumers_;
  std::vector<Json> nodes_;
  std::vector<Json> edges_;
  std::map<std::pair<std::string, std::string>, std::size_t> node_indexes_;
  std::set<std::tuple<std::size_t, std::size_t, std::string, std::string>> drawn_;

  // The state for the message class that is being followed.
  const core::VirtualHost* vhost_ = nullptr;
  const MessageClass* message_ = nullptr;
  std::deque<Hop> hops_;
  std::deque<std::pair<const ShovelSpec*, Hop>> shovelled_;
  std::set<std::tuple<std::size_t, std::string, core::Table>> seen_;
};

}  // namespace

Json map_routes(World& world) {
  if (world.scenario().changes.empty()) {
    return RouteMapper(world).map();
  }
  World unrun(world.scenario());
  add_planned_routes(unrun.cluster());
  return RouteMapper(unrun).map();
}

}  // namespace brokersim
