#include "sim/jobs/hunt/system.hpp"

#include <nlohmann/json.hpp>

#include "sim/results/expectations.hpp"

namespace brokersim::hunt {
namespace {

Scenario frame_of(Scenario scenario) {
  scenario.publishers.clear();
  scenario.consumers.clear();
  scenario.downstreams.clear();
  scenario.faults.clear();
  scenario.assumptions.clear();
  scenario.notes.clear();
  scenario.broker.leaders.clear();
  Topology& topology = scenario.topology;
  topology.exchanges.clear();
  topology.queues.clear();
  topology.bindings.clear();
  topology.policies.clear();
  topology.dangling_bindings.clear();
  return scenario;
}

template <typename Item>
void copy_items(const std::vector<Item>& all, const std::set<std::size_t>& places, std::vector<Item>& part) {
  for (const std::size_t place : places) {
    part.push_back(all[place]);
  }
}

void take_connection_settings(ClientSpec& client, const ClientSpec& owner) {
  client.node = owner.node;
  client.fails_over = owner.fails_over;
  client.reconnects = owner.reconnects;
  client.heartbeat = owner.heartbeat;
  client.silent_heartbeats = owner.silent_heartbeats;
  client.heartbeat_check_margin = owner.heartbeat_check_margin;
  client.blocked_timeout = owner.blocked_timeout;
}

}  // namespace

System::System(Scenario scenario)
    : scenario_(std::move(scenario)),
      frame_(frame_of(scenario_)),
      cluster_(engine_, scenario_, ledger_),
      reaches_(brokersim::reach_of(scenario_)),
      accounts_(cluster_.accounts().names().size()) {
  Accounts& accounts = cluster_.accounts();
  add_planned_routes(cluster_);
  cluster_.broker().for_each_queue([&](const core::Queue& queue) {
    accounts_[accounts.of(queue)] = {accounts.name_of(queue), &queue};
  });
  const auto add_client = [&](const ClientSpec& client) {
    vhosts_.try_emplace(client.vhost, &cluster_.broker().vhost(client.vhost));
    connections_.try_emplace(client.connection, &client);
  };
  std::for_each(scenario_.publishers.begin(), scenario_.publishers.end(), add_client);
  for (std::size_t place = 0; place < scenario_.consumers.size(); ++place) {
    const ConsumerSpec& consumer = scenario_.consumers[place];
    add_client(consumer);
    if (consumer.shovel) {
      const std::string& vhost = consumer.shovel->destination.vhost;
      vhosts_.try_emplace(vhost, &cluster_.broker().vhost(vhost));
    }
    consumed_.emplace_back();
    for (const std::string& queue : consumer.queues) {
      consumed_.back().push_back(accounts.of(accounts.called(*vhosts_.at(consumer.vhost), queue)));
      accounts_[consumed_.back().back()].consumers.push_back(place);
    }
  }
  const Topology& topology = scenario_.topology;
  for (const Topology::Queue& queue : topology.queues) {
    queues_.emplace(Address{queue.vhost, queue.declaration.queue}, &queue - topology.queues.data());
  }
  for (const Topology::Exchange& exchange : topology.exchanges) {
    exchanges_.emplace(Address{exchange.vhost, exchange.declaration.exchange}, &exchange - topology.exchanges.data());
  }
  for (const Topology::Binding& binding : topology.bindings) {
    bindings_.emplace(Address{binding.vhost, binding.declaration.destination}, &binding - topology.bindings.data());
  }
}

std::set<Account> System::siblings_of(Account account) const {
  std::set<Account> siblings;
  for (const std::size_t consumer : consumers_of(account)) {
    siblings.insert(consumed_[consumer].begin(), consumed_[consumer].end());
  }
  return siblings;
}

bool System::add_siblings(std::set<Account>& queues) const {
  const std::size_t before = queues.size();
  std::set<std::size_t> seen;
  for (std::vector open(queues.begin(), queues.end()); !open.empty();) {
    const Account account = open.back();
    open.pop_back();
    for (const std::size_t consumer : consumers_of(account)) {
      if (seen.insert(consumer).second) {
        std::copy_if(consumed_[consumer].begin(), consumed_[consumer].end(), std::back_inserter(open),
                     [&](Account sibling) { return queues.insert(sibling).second; });
      }
    }
  }
  return queues.size() > before;
}

std::vector<std::string> System::consumer_names(const std::set<Account>& queues) const {
  std::vector<std::string> names;
  std::set<std::size_t> seen;
  for (const Account account : queues) {
    for (const std::size_t consumer : consumers_of(account)) {
      if (seen.insert(consumer).second) {
        names.push_back(scenario_.consumers[consumer].name);
      }
    }
  }
  return names;
}

const core::Exchange* System::find_exchange(const std::string& vhost, const std::string& name) const {
  return vhosts_.at(vhost)->find_exchange(name);
}

const ClientSpec& System::owner_of_connection(const ClientSpec& client) const {
  return client.connection.empty() ? client : *connections_.at(client.connection);
}

Slice System::whole() const {
  Slice slice;
  for (std::size_t publisher = 0; publisher < reaches_.size(); ++publisher) {
    slice.publishers.insert(publisher);
  }
  for (Account account = unrouted + 1; account < accounts_.size(); ++account) {
    slice.queues.insert(account);
  }
  slice.focus = slice.queues;
  return slice;
}

Slice System::reach_of(const std::set<std::size_t>& publishers) const {
  Slice slice{.publishers = publishers};
  for (const std::size_t publisher : publishers) {
    slice.queues.insert(reach(publisher).accounts.begin(), reach(publisher).accounts.end());
  }
  slice.focus = slice.queues;
  add_siblings(slice.queues);
  return slice;
}

// A spare target is kept beside a usual target, since it catches the messages once the usual binding is gone.
bool System::close_under(const Reach::Route& route, std::set<Account>& queues) {
  if (route.from != unrouted && !queues.contains(route.from)) {
    return false;
  }
  bool has_grown = false;
  for (const bool is_spare : {false, true}) {
    const auto is_such = [&](const Reach::Target& target) { return target.is_spare == is_spare; };
    const auto first = std::find_if(route.targets.begin(), route.targets.end(), is_such);
    if (first != route.targets.end() && std::none_of(first, route.targets.end(), [&](const Reach::Target& target) {
          return is_such(target) && queues.contains(target.account);
        })) {
      has_grown |= queues.insert(first->account).second;
    }
  }
  return has_grown;
}

Slice System::around(std::set<std::size_t> publishers, std::set<Account> focus) const {
  Slice slice{std::move(publishers), focus, std::move(focus)};
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    has_grown |= add_siblings(slice.queues);
    for (const std::size_t publisher : slice.publishers) {
      for (const Reach::Route& route : reach(publisher).routes) {
        has_grown |= close_under(route, slice.queues);
      }
    }
  }
  return slice;
}

std::set<System::Address> System::exchanges_of(const Slice& slice) const {
  std::set<Address> addresses;
  for (const std::size_t publisher : slice.publishers) {
    for (const Reach::Route& route : reach(publisher).routes) {
      if (route.from != unrouted && !slice.queues.contains(route.from)) {
        continue;
      }
      addresses.emplace(route.vhost, route.exchange);
      for (const Reach::Target& target : route.targets) {
        for (std::size_t step = 0; slice.queues.contains(target.account) && step < target.exchanges.size(); ++step) {
          addresses.emplace(route.vhost, target.exchanges[step]);
        }
      }
    }
  }
  return addresses;
}

void System::add_topology(const Slice& slice, Topology& topology) const {
  const Topology& all = scenario_.topology;
  const std::set<Address> exchanges = exchanges_of(slice);
  std::set<std::size_t> bindings;
  std::set<std::size_t> policies;
  const auto add = [&](const Address& address, bool is_exchange, std::set<std::size_t>& places) {
    const std::map<Address, std::size_t>& declared = is_exchange ? exchanges_ : queues_;
    if (const auto found = declared.find(address); found != declared.end()) {
      places.insert(found->second);
    }
    for (auto [at, end] = bindings_.equal_range(address); at != end; ++at) {
      const core::method::Bind& bind = all.bindings[at->second].declaration;
      if (bind.to_exchange == is_exchange && exchanges.contains({address.first, bind.source})) {
        bindings.insert(at->second);
      }
    }
    for (std::size_t place = 0; place < all.policies.size(); ++place) {
      const Topology::Policy& policy = all.policies[place];
      if (policy.vhost == address.first && policy.declaration.pattern.found_in(address.second)) {
        policies.insert(place);
      }
    }
  };
  std::set<std::size_t> places;
  for (const Address& address : exchanges) {
    add(address, true, places);
  }
  copy_items(all.exchanges, std::exchange(places, {}), topology.exchanges);
  for (const Account account : slice.queues) {
    add({queue(account).vhost().name(), queue(account).name()}, false, places);
  }
  copy_items(all.queues, places, topology.queues);
  copy_items(all.bindings, bindings, topology.bindings);
  copy_items(all.policies, policies, topology.policies);
}

void System::add_clients(const Slice& slice, Scenario& part) const {
  std::set<std::size_t> consumers;
  std::set<Address> queues;
  for (const Account account : slice.queues) {
    consumers.insert(consumers_of(account).begin(), consumers_of(account).end());
    queues.emplace(queue(account).vhost().name(), queue(account).name());
  }
  copy_items(scenario_.publishers, slice.publishers, part.publishers);
  copy_items(scenario_.consumers, consumers, part.consumers);
  for (PublisherSpec& publisher : part.publishers) {
    take_connection_settings(publisher, owner_of_connection(publisher));
    for (MessageClass& message : publisher.classes) {
      const auto is_outside = [&](const std::string& name) { return !queues.contains({publisher.vhost, name}); };
      std::erase_if(message.must_reach, is_outside);
      std::erase_if(message.declared_queues, is_outside);
    }
  }
  std::set<std::string> called;
  for (ConsumerSpec& consumer : part.consumers) {
    take_connection_settings(consumer, owner_of_connection(consumer));
    called.insert(consumer.handler.downstream);
    for (const HandlerSpec& handler : consumer.class_handlers) {
      called.insert(handler.downstream);
    }
  }
  std::copy_if(scenario_.downstreams.begin(), scenario_.downstreams.end(), std::back_inserter(part.downstreams),
               [&](const DownstreamSpec& downstream) { return called.contains(downstream.name); });
}

Scenario System::scenario_of(const Slice& slice) const {
  // Planned changes may name anything, so only publishers can be left out then.
  if (!scenario_.changes.empty() ||
      (slice.publishers.size() == reaches_.size() && slice.queues.size() + 1 == accounts_.size())) {
    Scenario whole = scenario_;
    whole.publishers.clear();
    copy_items(scenario_.publishers, slice.publishers, whole.publishers);
    whole.faults.clear();
    whole.assumptions.clear();
    if (!scenario_.changes.empty()) {
      drop_foreign_expectations(whole);
    }
    return whole;
  }
  Scenario part = frame_;
  add_topology(slice, part.topology);
  add_clients(slice, part);
  const std::vector<std::string> nodes = part.broker.node_names();
  for (const Account account : slice.queues) {
    if (const core::NodeId node = queue(account).node(); node > 0) {
      part.broker.leaders.emplace_back(name_of(account), nodes[node]);
    }
  }
  drop_foreign_expectations(part);
  return part;
}

void drop_foreign_expectations(Scenario& scenario) {
  Json result;
  std::erase_if(*scenario.expectations, [&](const Expectation& expectation) {
    if (expectation.path.size() <= 2) {
      return false;
    }
    if (result.is_null()) {
      World unrun(scenario);
      result = describe_world(unrun);
    }
    try {
      value_at(expectation, result, "");
      return false;
    } catch (const InputError&) {
      return true;
    }
  });
}

}  // namespace brokersim::hunt
