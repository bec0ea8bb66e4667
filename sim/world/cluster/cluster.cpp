#include "sim/world/cluster/cluster.hpp"

#include "sim/scenario/install.hpp"

namespace brokersim {
namespace {

/// Processes of one node pass messages to each other. The buffer stands for a channel's credit of 400 messages.
const NetworkSpec& inner_network() {
  static const NetworkSpec network{.rtt = {.center = 100 * microsecond}, .socket_buffer = {.center = 512 << 10}};
  return network;
}

}  // namespace

Cluster::Cluster(Engine& engine, const Scenario& scenario, Ledger& ledger)
    : engine_(engine),
      scenario_(scenario),
      restorer_(scenario),
      processor_(scenario.broker.profile.parameters),
      broker_(*this, scenario.broker.limits(), scenario.broker.nodes),
      broker_timers_(engine, broker_),
      ledger_(ledger),
      accounts_(ledger),
      bookkeeper_(ledger, accounts_, scenario, install_topology()),
      interconnect_(machines_, scenario.broker.net_ticktime, scenario.dice().with("tick")),
      replication_(engine, broker_, machines_, scenario.network.cluster_rtt, scenario.dice().with("election")),
      resource_alarms_(engine, scenario.broker, bookkeeper_, Callback::to<&Cluster::unblock_sockets>(this)),
      surroundings_(surroundings_with(scenario.network, scenario.broker.send_timeout)),
      inner_surroundings_(surroundings_with(inner_network(), forever)),
      review_timer_(engine, Callback::to<&Cluster::review>(this)) {
  WriteAheadLog::Reader& reader = *this;
  for (core::NodeId node = 0; node < scenario.broker.nodes; ++node) {
    machines_.emplace_back(node, engine, reader, scenario.broker.profile.parameters, scenario.broker.fsync,
                           scenario.dice().with("fsync").with(node));
  }
  const std::map<std::string, std::string> leaders(scenario.broker.leaders.begin(), scenario.broker.leaders.end());
  broker_.for_each_queue([&](core::Queue& queue) {
    const auto given = leaders.find(accounts_.name_of(queue));
    place(queue, given != leaders.end() ? BrokerSpec::node_called(given->second) : 0);
  });
}

Socket::Surroundings Cluster::surroundings_with(const NetworkSpec& network, Time send_timeout) {
  return {.engine = engine_,
          .broker = broker_,
          .ledger = ledger_,
          .bookkeeper = bookkeeper_,
          .processor = processor_,
          .alarms = resource_alarms_,
          .network = network,
          .send_timeout = send_timeout,
          .disconnect = std::bind_front(&Cluster::disconnect, this),
          .hindrance_to = std::bind_front(&Cluster::hindrance_to, this)};
}

core::Broker& Cluster::install_topology() {
  install(scenario_.topology, broker_);
  if (scenario_.audience != Audience::described) {
    broker_.vhost("/");
    for (const std::string& name : scenario_.topology.vhost_names()) {
      broker_.vhost(name);
    }
  }
  foreshadow_changes();
  accounts_.open(broker_);
  return broker_;
}

void Cluster::place(core::Queue& queue, core::NodeId node) {
  queue.move_to(node);
  if (is_replicated() && queue.storage() == core::Queue::Storage::log) {
    replication_.add(queue);
  }
}

void Cluster::adopt_queues(const core::VirtualHost& vhost, std::size_t known, core::NodeId node) {
  for (std::size_t index = known; index < vhost.all_queues().size(); ++index) {
    accounts_.of(*vhost.all_queues()[index]);
    place(*vhost.all_queues()[index], node);
    if (surroundings_.is_impaired) {
      review_timer_.set(engine_.now());
    }
  }
}

void Cluster::restore_queue(core::VirtualHost& vhost, const std::string& name, core::NodeId node) {
  if (vhost.find_queue(name) != nullptr) {
    return;
  }
  try {
    broker_.administer(engine_.now(), [&] { place(restorer_.restore_queue(vhost, name), node); });
  } catch (const core::AmqpError&) {
    // Only the declaration of a planned change can be refused, and that step says so. The queue stays missing.
    return;
  }
  review_timer_.set(engine_.now());
  announce_queues();
}

void Cluster::announce_queues() {
  for (const Callback& callback : std::exchange(awaiting_queues_, {})) {
    callback();
  }
}

Machine& Cluster::first_open_machine(core::NodeId preferred) {
  const auto open_at = [&](const Machine& machine) {
    return std::max(machine.open_at(), engine_.now() + (machine.is_up ? 0 : 1));
  };
  Machine* first = &machines_[preferred];
  for (std::size_t offset = 1; offset < machines_.size(); ++offset) {
    Machine& other = machines_[(preferred + offset) % machines_.size()];
    first = open_at(other) < open_at(*first) ? &other : first;
  }
  return *first;
}

Socket& Cluster::accept(Machine& machine, Socket::Owner& owner, core::VirtualHost& vhost, Time heartbeat, Dice dice,
                        bool is_inside) {
  if (spare_labels_.empty()) {
    spare_labels_.push_back(static_cast<core::Label>(sockets_.size()));
    sockets_.emplace_back();
  }
  const core::Label label = spare_labels_.back();
  spare_labels_.pop_back();
  sockets_[label] = std::make_unique<Socket>(is_inside ? inner_surroundings_ : surroundings_, machine, owner,
                                             broker_.connect(vhost, label, machine.id), heartbeat, dice);
  return *open_sockets_.emplace_back(sockets_[label].get());
}

void Cluster::release(Socket& socket) {
  socket.cancel_timers();
  released_.push_back(socket.connection().label);
}

void Cluster::forget_closed() {
  constexpr std::size_t least_growth = 512;
  if (broker_.remembered() < 2 * remembered_ + least_growth) {
    return;
  }
  engine_.forget_cancelled();
  for (const core::Label label : std::exchange(released_, {})) {
    sockets_[label].reset();
    spare_labels_.push_back(label);
  }
  std::set<const core::Sender*> channels;
  std::set<const core::Connection*> connections;
  for (const auto& socket : sockets_) {
    if (socket) {
      socket->list_channels(channels);
      connections.insert(&socket->connection());
    }
  }
  broker_.forget_closed(std::move(channels), std::move(connections));
  remembered_ = broker_.remembered();
}

void Cluster::disconnect(Socket& socket, core::Connection& connection, Cause cause) {
  std::erase(open_sockets_, &socket);
  bookkeeper_.set_circumstance({.abandoned = cause});
  broker_.disconnect(engine_.now(), connection);
  bookkeeper_.set_circumstance({});
}

void Cluster::unblock_sockets() {
  for (Socket* socket : open_sockets_) {
    socket->unblock();
  }
  tell_watchers();
}

void Cluster::tell_watchers() {
  for (const Callback& callback : watchers_) {
    callback();
  }
}

void Cluster::write(core::Queue& queue, core::Position position, bool has_message) {
  if (queue.storage() == core::Queue::Storage::log) {
    write_log(queue, position, has_message);
    return;
  }
  if (queue.id() >= indexes_.size() || !indexes_[queue.id()]) [[unlikely]] {
    add_index(queue);
  }
  indexes_[queue.id()]->write(position);
}

void Cluster::write_log(core::Queue& queue, core::Position position, bool has_message) {
  const std::optional size = has_message ? std::optional(processor_.last_size(queue)) : std::nullopt;
  if (is_replicated()) {
    replication_.write(queue, position.entries, size);
  } else {
    machines_.front().log.write(queue, position, size);
  }
}

void Cluster::add_index(core::Queue& queue) {
  indexes_.resize(std::max<std::size_t>(indexes_.size(), queue.id() + 1));
  const bool power_can_fail = std::any_of(scenario_.faults.begin(), scenario_.faults.end(),
                                          [](const FaultSpec& fault) { return fault.kind == FaultKind::power_loss; });
  indexes_[queue.id()] =
      std::make_unique<IndexFile>(engine_, broker_, queue, machines_[queue.node()].disk, processor_, power_can_fail,
                                  scenario_.broker.fsync, scenario_.dice().with("journal").with(queue.name()));
}

void Cluster::stored(core::NodeId node, core::Queue& queue, std::uint64_t position) {
  if (is_replicated()) {
    replication_.stored(node, queue, position);
  } else {
    broker_.written(engine_.now(), queue, {position, 0});
  }
}

}  // namespace brokersim
