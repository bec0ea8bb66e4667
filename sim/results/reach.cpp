#include "sim/results/reach.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <deque>

#include "sim/scenario/topology_change.hpp"

namespace brokersim {
namespace {

/// A step that the broker refuses leads nowhere.
void try_out(const ChangeSpec& change, Cluster& cluster) {
  try {
    carry_out(change, cluster.broker().vhost(change.vhost), cluster.broker().limits());
  } catch (const core::AmqpError&) {
    return;
  }
}

class ReachTracer {
 public:
  /// The cluster must have the whole topology of the scenario.
  ReachTracer(const Scenario& scenario, Cluster& cluster) : scenario_(scenario), cluster_(cluster) {
    for (const ConsumerSpec& consumer : scenario.consumers) {
      for (const std::string& queue : consumer.queues) {
        consumers_[cluster.accounts().of(cluster.accounts().called(cluster.broker().vhost(consumer.vhost), queue))]
            .push_back(&consumer);
      }
    }
    for (const Topology::Binding& binding : scenario.topology.bindings) {
      for (const auto& [header, value] : binding.declaration.arguments) {
        if (header.starts_with("x-first-death-") || header.starts_with("x-last-death-")) {
          death_headers_.insert(header);
        }
      }
    }
  }

  /// Adds to what an earlier trace has found.
  std::vector<Reach> trace(std::vector<Reach> all = {}) {
    all.resize(scenario_.publishers.size());
    for (const PublisherSpec& publisher : scenario_.publishers) {
      reach_ = &all[static_cast<std::size_t>(&publisher - scenario_.publishers.data())];
      for (class_index_ = 0; class_index_ < publisher.classes.size(); ++class_index_) {
        vhost_ = &cluster_.broker().vhost(publisher.vhost);
        trace(publisher.classes[class_index_], publisher.backlog_of);
      }
    }
    return all;
  }

 private:
  using Kind = Reach::Hop::Kind;

  /// A message on its way to an exchange.
  struct Departure {
    Account from;
    Kind kind;
    std::string exchange;
    const core::Content* content;
    /// The content as it was last published, which has the headers that the message has kept since.
    const core::Content* published;
    const core::VirtualHost* vhost;
  };

  /// The exchanges that a message has come through.
  struct Way {
    std::vector<std::string> exchanges;
    bool is_spare = false;
  };

  void trace(const MessageClass& message, const std::optional<std::string>& backlog_of) {
    message_ = &message;
    publish(unrouted, Kind::publish, message.exchange, message.routing_key, message.headers);
    if (backlog_of) {
      reach_->routes.push_back({unrouted, Kind::publish, class_index_, "", vhost_->name()});
      enter(departures_.front(), vhost_->find_queue(*backlog_of), {});
      departures_.pop_front();
    }
    for (; !departures_.empty(); departures_.pop_front()) {
      route(departures_.front());
    }
    stays_.clear();
    handled_.clear();
    shovelled_.clear();
    contents_.clear();
  }

  void publish(Account from, Kind kind, const std::string& exchange, const std::string& key,
               const core::Table& headers) {
    const core::Content& content = contents_.emplace_back(exchange, key, core::Table{{"headers", {headers}}});
    departures_.push_back({from, kind, exchange, &content, &content, vhost_});
  }

  void route(const Departure& departure) {
    vhost_ = departure.vhost;
    reach_->routes.push_back({departure.from, departure.kind, class_index_, departure.exchange, vhost_->name()});
    if (departure.exchange.empty()) {
      for (const std::string& key : departure.content->routing_keys()) {
        enter(departure, vhost_->find_queue(key), {});
      }
      return;
    }
    std::set<std::string> seen;
    for (std::deque<Way> open{Way{.exchanges = {departure.exchange}}}; !open.empty();) {
      const Way way = std::move(open.front());
      open.pop_front();
      const core::Exchange* exchange = vhost_->find_exchange(way.exchanges.back());
      if (exchange != nullptr && seen.insert(exchange->name()).second) {
        pass_through(departure, *exchange, way, open);
      }
    }
  }

  // Spare ways wait at the back of `open`, so that an exchange is met by a usual way if it has one.
  void pass_through(const Departure& departure, const core::Exchange& exchange, const Way& way, std::deque<Way>& open) {
    const core::Content& content = *departure.content;
    if (exchange.matching() == core::Matching::unmodelled) {
      enter(departure, exchange.store(), way);
      return;
    }
    const auto go_on = [&](const std::string& name, bool to_exchange, bool is_spare) {
      Way next{way.exchanges, way.is_spare || is_spare};
      if (to_exchange) {
        next.exchanges.push_back(name);
        open.insert(next.is_spare ? open.end() : open.begin(), next);
      } else {
        enter(departure, vhost_->find_queue(name), next);
      }
    };
    const bool is_held = exchange.delays() && core::requested_delay(content) > 0;
    if (is_held && enter(departure, exchange.store(), way)) {
      departures_.push_back({cluster_.accounts().of(*exchange.store()), Kind::delay, exchange.name(),
                             &content.after_delay(), departure.published, vhost_});
    }
    const std::vector<const core::Binding*> matches =
        is_held ? std::vector<const core::Binding*>{} : exchange.match(content);
    for (const core::Binding* binding : matches) {
      go_on(binding->destination, binding->to_exchange, false);
    }
    if (exchange.matching() == core::Matching::consistent_hash && !matches.empty()) {
      for (const core::Binding& binding : exchange.bindings()) {
        if (&binding != matches.front()) {
          go_on(binding.destination, binding.to_exchange, true);
        }
      }
    }
    if (const auto& alternate = exchange.alternate()) {
      go_on(*alternate, true, !matches.empty());
    }
  }

  /// All that decides where a copy goes from here, however many times it has gone round.
  [[nodiscard]] std::vector<std::string> state_of(const core::Content& content) const {
    std::vector<std::string> state = content.routing_keys();
    state.push_back(std::to_string(core::requested_delay(content)));
    for (const std::string& header : death_headers_) {
      const core::Value* value = content.routing_header(header);
      state.push_back(value != nullptr ? to_string(*value) : "");
    }
    if (!death_headers_.empty()) {
      state.push_back(content.exchange());
    }
    return state;
  }

  /// Records that a copy enters the queue. Returns whether no such copy has been there before.
  bool enter(const Departure& departure, const core::Queue* queue, const Way& way) {
    if (queue == nullptr) {
      return false;
    }
    const Account account = cluster_.accounts().of(*queue);
    reach_->hops.insert({departure.from, account, departure.kind});
    reach_->accounts.insert(account);
    reach_->routes.back().targets.push_back({account, way.exchanges, way.is_spare});
    if (!stays_.emplace(account, departure.published, state_of(*departure.content)).second) {
      return false;
    }
    if (const auto& address = queue->settings().dead_letters) {
      using enum core::DeathReason;
      for (const core::DeathReason reason : {rejected, expired, maxlen, delivery_limit}) {
        if (reason == rejected || !death_headers_.empty()) {
          departures_.push_back({account, Kind::dead_letter, address->exchange,
                                 &departure.content->dead_lettered(queue->name(), reason, *address, 0),
                                 departure.published, vhost_});
        }
      }
    }
    for (const ConsumerSpec* consumer : consumers_[account]) {
      if (consumer->shovel) {
        shovel_onward(account, *consumer->shovel, *departure.content);
      }
    }
    // What a handler publishes depends on the class alone.
    if (handled_.insert(account).second) {
      for (const ConsumerSpec* consumer : consumers_[account]) {
        const HandlerSpec& handler = consumer->handler_for(message_->name);
        publish_onward(account, Kind::handler_publish, handler.publish);
        publish_onward(account, Kind::failure_republish, consumer->ending_of(handler).publish);
        publish_onward(account, Kind::failure_republish, handler.give_up ? handler.give_up->publish : std::nullopt);
      }
    }
    return true;
  }

  void shovel_onward(Account from, const ShovelSpec& shovel, const core::Content& delivered) {
    if (!shovelled_.emplace(&shovel, delivered.exchange(), state_of(delivered)).second) {
      return;
    }
    const auto [exchange, key] = shovel.address_for(delivered.exchange(), delivered.routing_keys().front());
    const core::Content& content = contents_.emplace_back(exchange, key, delivered.delivered_properties(0));
    departures_.push_back(
        {from, Kind::shovel, exchange, &content, &content, &cluster_.broker().vhost(shovel.destination.vhost)});
  }

  void publish_onward(Account from, Kind kind, const std::optional<OnwardSpec>& onward) {
    if (onward && !onward->shovel) {
      core::Table headers = onward->headers;
      headers.insert(message_->headers.begin(), message_->headers.end());
      publish(from, kind, onward->exchange.value_or(onward->routing_key ? "" : message_->exchange),
              boost::replace_all_copy(onward->routing_key.value_or("{key}"), "{key}", message_->routing_key), headers);
    }
  }

  const Scenario& scenario_;
  Cluster& cluster_;
  std::map<Account, std::vector<const ConsumerSpec*>> consumers_;
  /// The headers that the broker sets in a dead letter and that some binding reads.
  std::set<std::string> death_headers_;

  // The state for the message class that is being followed.
  Reach* reach_ = nullptr;
  const core::VirtualHost* vhost_ = nullptr;
  const MessageClass* message_ = nullptr;
  std::size_t class_index_ = 0;
  std::deque<core::Content> contents_;
  std::deque<Departure> departures_;
  std::set<std::tuple<Account, const core::Content*, std::vector<std::string>>> stays_;
  std::set<Account> handled_;
  std::set<std::tuple<const ShovelSpec*, std::string, std::vector<std::string>>> shovelled_;
};

}  // namespace

std::vector<Reach> reach_of(World& world) {
  const Scenario& scenario = world.scenario();
  // A world with a `binding_added` fault starts without the bindings that the fault will add.
  const bool lacks_bindings = std::any_of(scenario.faults.begin(), scenario.faults.end(), [](const FaultSpec& fault) {
    return fault.kind == FaultKind::binding_added;
  });
  return lacks_bindings || !scenario.changes.empty() ? reach_of(scenario)
                                                     : ReachTracer(scenario, world.cluster()).trace();
}

std::vector<Reach> reach_of(const Scenario& scenario) {
  Engine engine;
  Ledger ledger(engine);
  Cluster cluster(engine, scenario, ledger);
  add_planned_routes(cluster);
  ReachTracer tracer(scenario, cluster);
  std::vector<Reach> reaches = tracer.trace();
  // A policy, or a queue that is declared anew, may send dead letters elsewhere.
  using enum ChangeSpec::Kind;
  std::set<std::pair<std::string, std::string>> deleted;
  bool has_replaced = false;
  for (const ChangeSpec& change : scenario.changes) {
    core::VirtualHost& vhost = cluster.broker().vhost(change.vhost);
    if (change.kind == set_policy || change.kind == clear_policy) {
      try_out(change, cluster);
      reaches = tracer.trace(std::move(reaches));
    } else if (change.kind == delete_queue) {
      deleted.emplace(change.vhost, change.name);
    } else if (core::Queue* old = vhost.find_queue(change.name);
               change.kind == declare_queue && deleted.contains({change.vhost, change.name}) && old != nullptr) {
      vhost.delete_queue(*old);
      try_out(change, cluster);
      has_replaced = true;
    }
  }
  if (has_replaced) {
    add_planned_routes(cluster);
    reaches = tracer.trace(std::move(reaches));
  }
  return reaches;
}

void add_planned_routes(Cluster& cluster) {
  using enum ChangeSpec::Kind;
  for (const ChangeSpec& change : cluster.scenario().changes) {
    if (change.kind == declare_queue || change.kind == declare_exchange || change.kind == bind) {
      try_out(change, cluster);
    }
  }
}

}  // namespace brokersim
