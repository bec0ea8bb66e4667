// The half of the cluster that takes nodes away and brings them back.

#include <fmt/format.h>

#include "core/queue/delay_store.hpp"
#include "sim/world/cluster/cluster.hpp"

namespace brokersim {

void Cluster::stop(Machine& machine, FaultKind how, Time until) {
  // Measured: a node that stops cleanly takes in publishes for this long after its last confirm.
  constexpr Time winding_down = 3 * millisecond;
  const Time now = engine_.now();
  machine.down_until = std::max(machine.down_until, until);
  if (machine.is_up && how == FaultKind::broker_restart) {
    machine.stops_at = std::min(machine.stops_at, now + winding_down);
    for (Socket* socket : open_sockets_) {
      if (socket->node() == machine.id) {
        socket->withhold_confirms();
      }
    }
  } else if (machine.is_up) {
    take_down(machine, how);
  }
  tell_watchers();
  // A node that is back at once still starts after the other nodes that this fault stops.
  review_timer_.set(now);
}

void Cluster::take_down(Machine& machine, FaultKind how) {
  // Measured: the kernel takes this long to close the sockets of a killed broker.
  constexpr Time linger = 20 * millisecond;
  const Time now = engine_.now();
  const bool power_failed = how == FaultKind::power_loss;
  machine.stopped_by = how;
  machine.stops_at = never;
  machine.silent_until = power_failed ? machine.down_until : std::min(machine.silent_until, now);
  halt(machine);
  // A machine without power sends nothing, not even a TCP reset, until it is back.
  const Time noticed_at = power_failed ? machine.down_until : now + (how == FaultKind::broker_kill ? linger : 0);
  for (Socket* socket : std::vector(open_sockets_)) {
    if (socket->node() == machine.id) {
      socket->orphan(noticed_at, how == FaultKind::broker_restart);
    }
  }
}

void Cluster::halt(Machine& machine) {
  const Time now = engine_.now();
  const bool power_failed = machine.stopped_by == FaultKind::power_loss;
  machine.is_up = false;
  replication_.on_stopped(machine);
  partition_ = current_partition();
  replication_.review(partition_);
  broker_.set_partition(now, partition_);

  bookkeeper_.set_circumstance({.abandoned = Cause::broker_down, .power_failed = power_failed});
  if (machine.stopped_by == FaultKind::broker_restart) {
    broker_.shut_down(now, machine.id);
  } else {
    auto logged = machine.log.surviving(power_failed);
    const auto surviving = [&](const core::Queue& queue) {
      const IndexFile* index = queue.id() < indexes_.size() ? indexes_[queue.id()].get() : nullptr;
      return index != nullptr ? index->surviving(power_failed) : logged[&queue];
    };
    broker_.for_each_queue([&](core::Queue& queue) {
      if (auto* store = dynamic_cast<core::DelayStore*>(&queue); store != nullptr && power_failed) {
        store->cut_power(machine.id);
      }
    });
    broker_.crash(now, surviving, machine.id);
  }
  bookkeeper_.set_circumstance({});

  machine.log.stop();
  processor_.clear(machine.id);
  for (const auto& index : indexes_) {
    if (index && index->node() == machine.id) {
      index->stop();
    }
  }
}

void Cluster::freeze(Machine& machine, Time until) {
  if (!machine.is_up) {
    return;
  }
  machine.silent_until = std::max(machine.silent_until, until);
  machine.disk.stalled_until = std::max(machine.disk.stalled_until, until);
  for (Socket* socket : open_sockets_) {
    if (socket->node() == machine.id) {
      socket->freeze_broker(until);
    }
  }
  review_timer_.set(engine_.now());
}

void Cluster::split_off(const std::vector<Machine*>& machines, Time until) {
  ++splits_;
  for (Machine* machine : machines) {
    machine->side = splits_;
    machine->split_until = std::max(machine->split_until, until);
  }
  review_timer_.set(engine_.now());
}

core::Partition Cluster::current_partition() {
  const Time now = engine_.now();
  core::Partition partition;
  for (Machine& machine : machines_) {
    std::uint32_t side = now < machine.split_until ? static_cast<std::uint32_t>(core::most_nodes) + machine.side : 0;
    side = now < machine.silent_until && is_replicated() ? machine.id + 1U : side;
    machine.cut_off_since = side == 0 ? never : std::min(machine.cut_off_since, now);
    partition.sides.at(machine.id) = side;
    partition.is_given_up.at(machine.id) = now - scenario_.broker.net_ticktime >= machine.cut_off_since;
  }
  return partition;
}

void Cluster::review() {
  const Time now = engine_.now();
  for (Machine& machine : machines_) {
    if (machine.stops_at <= now) {
      take_down(machine, FaultKind::broker_restart);
    }
  }
  bool has_started = false;
  for (Machine& machine : machines_) {
    if (!machine.is_up && machine.down_until <= now) {
      machine.is_up = has_started = true;
      broker_.start(now, machine.id);
    }
  }
  partition_ = current_partition();
  replication_.review(partition_);
  broker_.set_partition(now, partition_);
  if (has_started) {
    announce_queues();
  }

  Time next = never;
  for (const Machine& machine : machines_) {
    const Time given_up_at =
        machine.cut_off_since == never ? never : machine.cut_off_since + scenario_.broker.net_ticktime;
    for (const Time change :
         {machine.stops_at, machine.down_until, machine.silent_until, machine.split_until, given_up_at}) {
      next = change > now ? std::min(next, change) : next;
    }
  }
  review_timer_.set(next);
}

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
  if (partition_.separates(from, queue.node())) {
    return sentence("is on the other side of a partition");
  }
  return home.disk.stalled_until > engine_.now() ? sentence("is on a stalled disk") : "";
}

}  // namespace brokersim
