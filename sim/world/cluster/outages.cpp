// The half of the cluster that takes nodes away and brings them back.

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
  } else if (machine.cleared_from != never) {
    plan_clearing(machine);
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
  resource_alarms_.on_stopped(machine.id);
}

void Cluster::halt(Machine& machine) {
  const Time now = engine_.now();
  const bool power_failed = machine.stopped_by == FaultKind::power_loss;
  machine.is_up = false;
  machine.stopped_at = now;
  plan_clearing(machine);
  replication_.on_stopped(machine);
  spread_partition();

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

// With Mnesia, a node deletes the transient queues of one that it gives up, although they live on there. Clients then
// declare second queues of the same names, which one broker cannot have.
void Cluster::give_up_transient_queues() {
  broker_.for_each_queue([&](const core::Queue& queue) {
    const auto has_given_up = [&](const Machine& other) { return interconnect_.has_split(other.id, queue.node()); };
    if (!queue.deleted() && !queue.declaration().durable &&
        std::any_of(machines_.begin(), machines_.end(), has_given_up)) {
      bookkeeper_.lose_sight_of(queue, forever);
    }
  });
}

void Cluster::spread_partition() {
  interconnect_.update(engine_.now());
  const core::Partition& partition = interconnect_.partition();
  const auto is_down = [](const Machine& machine) { return !machine.is_up; };
  surroundings_.is_impaired = inner_surroundings_.is_impaired =
      is_replicated() && (partition != core::Partition{} || std::any_of(machines_.begin(), machines_.end(), is_down));
  if (surroundings_.is_impaired && !broker_.limits().has_khepri) {
    give_up_transient_queues();
  }
  replication_.review(partition);
  broker_.set_partition(engine_.now(), partition);
  resource_alarms_.set_partition(partition);
}

void Cluster::start_nodes() {
  const Time now = engine_.now();
  std::vector<Machine*> starting;
  std::vector<Machine*> waiting;
  Time next_chance = forever;
  for (Machine& machine : machines_) {
    if (!machine.is_up && machine.down_until <= now) {
      (can_start(machine) ? starting : waiting).push_back(&machine);
    }
    for (const Time change : {machine.down_until, machine.silent_until, machine.split_until}) {
      next_chance = change > now ? std::min(next_chance, change) : next_chance;
    }
  }
  for (Machine* machine : waiting) {
    machine->down_until = next_chance;
  }
  for (Machine* machine : starting) {
    machine->is_up = true;
    broker_.start(now, machine->id);
    resource_alarms_.on_started(machine->id);
  }
  spread_partition();
  if (!starting.empty()) {
    announce_queues();
  }
}

// With Mnesia, the other nodes delete a node's transient queues when it stops, and with Khepri when it rejoins them.
void Cluster::plan_clearing(Machine& machine) const {
  // Measured: they take about this long to learn of the stop and act on it.
  constexpr Time clearing = 100 * millisecond;
  const Time rejoins_at = broker_.limits().has_khepri ? machine.down_until - scenario_.broker.boot_time : 0;
  const bool stays_away = broker_.limits().has_khepri && machine.down_until >= forever;
  machine.cleared_from = is_replicated() && !stays_away ? std::max(machine.stopped_at + clearing, rejoins_at) : never;
}

void Cluster::clear_after_stopped_nodes() {
  const core::Partition& partition = interconnect_.partition();
  for (Machine& machine : machines_) {
    const auto knows_it_is_gone = [&](const Machine& other) {
      return other.is_up &&
             (!partition.separates(other.id, machine.id) || partition.has_given_up(other.id, machine.id));
    };
    const auto is_with_it = [&](const Machine& other) {
      return &other == &machine || (other.is_up && other.hears(machine, engine_.now()));
    };
    if (machine.cleared_from <= engine_.now() &&
        (broker_.limits().has_khepri
             ? 2 * std::count_if(machines_.begin(), machines_.end(), is_with_it) > std::ssize(machines_)
             : std::any_of(machines_.begin(), machines_.end(), knows_it_is_gone))) {
      machine.cleared_from = never;
      broker_.delete_transient_queues(engine_.now(), machine.id);
      announce_queues();
    }
  }
}

void Cluster::review() {
  const Time now = engine_.now();
  for (Machine& machine : machines_) {
    if (machine.stops_at <= now) {
      take_down(machine, FaultKind::broker_restart);
    }
  }
  start_nodes();
  clear_after_stopped_nodes();

  Time next = interconnect_.next_change(now);
  for (const Machine& machine : machines_) {
    for (const Time change :
         {machine.stops_at, machine.cleared_from, machine.down_until, machine.silent_until, machine.split_until}) {
      next = change > now ? std::min(next, change) : next;
    }
  }
  review_timer_.set(next);
  for (Socket* socket : std::vector(open_sockets_)) {
    socket->review_errands();
  }
}

}  // namespace brokersim
