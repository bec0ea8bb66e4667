#include "sim/node/broker_node.hpp"

#include "sim/scenario/install.hpp"

namespace brokersim {
namespace {

/// How long the clients of a stopped broker go on believing in their connections.
Time time_to_notice(FaultKind how, Time downtime) {
  // Measured: the kernel takes this long to close the sockets of a killed broker.
  constexpr Time linger = 20 * millisecond;
  // A dead machine says nothing, until it is back or two heartbeat timeouts have passed.
  constexpr Time heartbeats = 2 * minute;
  if (how == FaultKind::power_loss) {
    return std::min(downtime, heartbeats);
  }
  return how == FaultKind::broker_kill ? linger : 0;
}

}  // namespace

BrokerNode::BrokerNode(Engine& engine, const Scenario& scenario, TraceSink* trace)
    : engine_(engine),
      scenario_(scenario),
      broker_(*this),
      alarms_(engine, broker_),
      ledger_(engine, install_topology(), trace),
      bookkeeper_(ledger_, accounts_),
      log_(engine, broker_, profile_, scenario.broker.fsync, scenario.dice().with("fsync")),
      start_timer_(engine, Callback::to<&BrokerNode::start>(this)) {}

TraceNames BrokerNode::install_topology() {
  install(scenario_.topology, broker_);
  accounts_.open(broker_);
  TraceNames names{.queues = accounts_.names()};
  for (const PublisherSpec& publisher : scenario_.publishers) {
    names.publishers.push_back(publisher.name);
  }
  for (const ConsumerSpec& consumer : scenario_.consumers) {
    names.consumers.push_back(consumer.name);
  }
  return names;
}

Socket& BrokerNode::accept(Peer& peer, core::VirtualHost& vhost, Dice dice) {
  sockets_.push_back(std::make_unique<Socket>(*this, peer, vhost, static_cast<core::Label>(sockets_.size()), dice));
  return *open_sockets_.emplace_back(sockets_.back().get());
}

void BrokerNode::disconnect(Socket& socket, core::Connection& connection, Cause cause) {
  std::erase(open_sockets_, &socket);
  bookkeeper_.set_circumstance({.abandoned = cause});
  broker_.disconnect(engine_.now(), connection);
  bookkeeper_.set_circumstance({});
}

BrokerNode::Intake BrokerNode::take_in(core::VirtualHost& vhost, const core::Message& message) {
  const core::Route& route = vhost.route(*message.content);
  Time work = route.queues.empty() ? profile_.publish_transient.of_size(message.size) : 0;
  Time answer_delay = profile_.publish_transient.fixed;
  for (const core::Queue* queue : route.queues) {
    const Profile::Costs& costs = profile_.to_publish(*queue, *message.content);
    work += costs.of_size(message.size);
    answer_delay = std::max(answer_delay, costs.fixed);
  }
  intake_free_at_ = std::max(intake_free_at_, engine_.now()) + work;
  return {intake_free_at_, answer_delay};
}

Time BrokerNode::send_out(const core::Queue& queue, const core::Message& message) {
  const Profile::Costs& costs = profile_.to_deliver(queue);
  outlet_free_at_ = std::max(outlet_free_at_, engine_.now()) + costs.of_size(message.size);
  return outlet_free_at_ + costs.fixed;
}

void BrokerNode::write(core::Queue& queue, core::Position position, bool has_message) {
  if (queue.storage() == core::Queue::Storage::log) {
    log_.write(queue, position, has_message);
    return;
  }
  if (queue.id() >= indexes_.size()) {
    indexes_.resize(queue.id() + 1);
  }
  std::unique_ptr<IndexFile>& index = indexes_[queue.id()];
  if (!index) {
    const bool power_can_fail = std::any_of(scenario_.faults.begin(), scenario_.faults.end(),
                                            [](const FaultSpec& fault) { return fault.kind == FaultKind::power_loss; });
    index = std::make_unique<IndexFile>(engine_, broker_, queue, profile_.publish_persistent.per_flush, power_can_fail);
  }
  index->write(position);
}

void BrokerNode::stop(FaultKind how, Time downtime, std::uint64_t& late_publishes) {
  const Time now = engine_.now();
  if (!is_up()) {
    start_timer_.set(std::max(back_at(), now + downtime));
    return;
  }
  start_timer_.set(now + downtime);
  late_publishes_ = &late_publishes;

  const bool power_failed = how == FaultKind::power_loss;
  bookkeeper_.set_circumstance({.abandoned = Cause::broker_down, .power_failed = power_failed});
  if (how == FaultKind::broker_restart) {
    broker_.shut_down(now);
  } else {
    auto logged = log_.surviving(power_failed);
    broker_.crash(now, [&](const core::Queue& queue) {
      const IndexFile* index = queue.id() < indexes_.size() ? indexes_[queue.id()].get() : nullptr;
      return index != nullptr ? index->surviving(power_failed) : logged[&queue];
    });
  }
  bookkeeper_.set_circumstance({});

  log_.stop();
  for (const auto& index : indexes_) {
    if (index) {
      index->stop();
    }
  }
  for (Socket* socket : std::vector(open_sockets_)) {
    socket->orphan(time_to_notice(how, downtime), how == FaultKind::broker_restart);
  }
  intake_free_at_ = outlet_free_at_ = now;
}

}  // namespace brokersim
