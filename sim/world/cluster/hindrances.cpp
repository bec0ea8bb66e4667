// The part of the cluster that says what a node cannot do while others are down or out of reach.

#include <fmt/format.h>

#include "sim/world/cluster/cluster.hpp"

namespace brokersim {

std::string Cluster::ailment_of(const core::Queue& queue, core::NodeId from) const {
  const Machine& home = machines_[queue.node()];
  const auto sentence = [&](const char* what) { return fmt::format("queue '{}' {}", queue.name(), what); };
  if (queue.deleted()) {
    return sentence("does not exist");
  }
  if (is_replicated() && queue.storage() == core::Queue::Storage::log && !replication_.can_commit(queue)) {
    return sentence("has lost its majority");
  }
  if (home.open_at() > engine_.now()) {
    return sentence("is on a node that is down");
  }
  if (interconnect_.partition().separates(from, queue.node())) {
    return sentence("is on the other side of a partition");
  }
  return home.disk.stalled_until > engine_.now() ? sentence("is on a stalled disk") : "";
}

std::optional<Hindrance> Cluster::hindrance_to(const Errand& errand, const core::Connection& connection) {
  const core::NodeId from = connection.node;
  if (errand.kind == Errand::Kind::change_metadata) {
    return hindrance_to_metadata(from);
  }
  const core::Queue* queue = connection.vhost->find_queue(errand.queue);
  if (queue != nullptr && queue->storage() == core::Queue::Storage::index) {
    if (std::optional<Hindrance> hindrance = hindrance_to_classic_queue(*queue, from)) {
      return hindrance;
    }
  }
  // Declaring what exists is a local read, but a binding is written even if it exists.
  if (errand.kind == Errand::Kind::declare) {
    const bool writes = queue == nullptr || (!queue->is_down() && errand.with_bindings &&
                                             restorer_.has_bindings(*connection.vhost, errand.queue));
    return writes ? hindrance_to_metadata(from) : std::nullopt;
  }
  const bool is_quorum = queue != nullptr && queue->storage() == core::Queue::Storage::log;
  return is_quorum ? hindrance_to_quorum_queue(*queue, from, errand.kind) : std::nullopt;
}

// A channel tries 2,000 times, 30 ms apart, to call a queue whose process is gone. Across a partition each try takes
// seconds, so it never finishes. A queue that was stopped cleanly says so in its record, and is refused at once.
std::optional<Hindrance> Cluster::hindrance_to_classic_queue(const core::Queue& queue, core::NodeId from) const {
  const Machine& home = machines_[queue.node()];
  if (is_stopped(queue)) {
    return std::nullopt;
  }
  if (interconnect_.partition().separates(from, home.id)) {
    return Hindrance{ailment_of(queue, from)};
  }
  if (home.is_up) {
    return std::nullopt;
  }
  return Hindrance{ailment_of(queue, from), engine_.now() + minute,
                   core::AmqpError(core::ReplyCode::not_found,
                                   "failed to perform operation on queue '" + queue.name() + "' due to timeout")};
}

// The channel calls one member after another, and gives each `net_ticktime` and 5 s more.
std::optional<Hindrance> Cluster::hindrance_to_quorum_queue(const core::Queue& queue, core::NodeId from,
                                                            Errand::Kind kind) const {
  const core::Partition& partition = interconnect_.partition();
  if (replication_.can_commit(queue) && !partition.separates(from, queue.node())) {
    return std::nullopt;
  }
  const Time patience = scenario_.broker.net_ticktime + 5 * second;
  Hindrance hindrance{ailment_of(queue, from), engine_.now()};
  Time& time = hindrance.times_out_at;
  for (const core::NodeId member : replication_.members_of(queue)) {
    if (partition.separates(from, member)) {
      time = std::min(time + patience, interconnect_.failure_of_call(from, member, time));
    } else if (machines_[member].is_up) {
      time += patience;
    }
  }
  if (kind == Errand::Kind::consume) {
    hindrance.error.emplace(core::ReplyCode::internal_error,
                            "timed out consuming from quorum queue '" + queue.name() + "'");
  }
  return hindrance;
}

// Khepri writes with a majority of the nodes. Mnesia writes to all nodes that it has not given up, so each side of a
// partition goes on by itself.
std::optional<Hindrance> Cluster::hindrance_to_metadata(core::NodeId from) const {
  constexpr Time khepri_timeout = 30 * second;
  const core::Partition& partition = interconnect_.partition();
  std::size_t reached = 0;
  bool awaits_a_node = false;
  for (const Machine& machine : machines_) {
    const bool is_cut_off = partition.separates(from, machine.id);
    reached += machine.is_up && !is_cut_off ? 1 : 0;
    awaits_a_node |= is_cut_off && !partition.has_given_up(from, machine.id);
  }
  if (!broker_.limits().has_khepri) {
    return awaits_a_node ? std::optional(Hindrance{"Mnesia waits for a node that is silent"}) : std::nullopt;
  }
  if (2 * reached > machines_.size()) {
    return std::nullopt;
  }
  return Hindrance{"Khepri needs a majority of the nodes to declare and bind", engine_.now() + khepri_timeout,
                   core::AmqpError(core::ReplyCode::internal_error, "could not declare or bind due to timeout")};
}

// Khepri needs a majority to start. Mnesia needs a running node, or else every node that ran for as long as this one.
bool Cluster::can_start(const Machine& machine) const {
  const Time now = engine_.now();
  std::size_t present = 0;
  bool has_running_peer = false;
  bool has_newest_data = true;
  for (const Machine& other : machines_) {
    const bool is_present = machine.hears(other, now) && (other.is_up || other.down_until <= now);
    present += is_present ? 1 : 0;
    has_running_peer |= is_present && other.is_up;
    has_newest_data &= is_present || (!other.is_up && other.stopped_at < machine.stopped_at);
  }
  return broker_.limits().has_khepri ? 2 * present > machines_.size() : has_running_peer || has_newest_data;
}

}  // namespace brokersim
