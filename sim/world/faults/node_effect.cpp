#include "sim/world/faults/node_effect.hpp"

namespace brokersim {

/// The node that leads the busiest quorum queue, or without such a queue, the node of the busiest queue.
core::NodeId NodeEffect::leader() const {
  const auto rank = [](const core::Queue& queue) {
    const std::uint64_t peak = queue.statistics().max_ready + queue.statistics().max_unacked;
    return std::tuple(peak > 0, queue.storage() == core::Queue::Storage::log, peak);
  };
  const core::Queue* busiest = nullptr;
  cluster_.broker().for_each_queue([&](const core::Queue& queue) {
    busiest = !queue.deleted() && (busiest == nullptr || rank(queue) > rank(*busiest)) ? &queue : busiest;
  });
  return busiest != nullptr ? busiest->node() : 0;
}

std::vector<Machine*> NodeEffect::victims(Dice dice) const {
  const std::size_t count = cluster_.machines().size();
  std::vector<bool> is_struck(count, spec_.targets.empty());
  for (const std::string& target : spec_.targets) {
    const bool is_named = target.starts_with("node");
    std::size_t node = is_named ? BrokerSpec::node_called(target) : target == "random" ? dice.bits() % count : leader();
    // Each `follower` or `random` in a list picks a different node.
    for (std::size_t tries = 0; tries < count && !is_named && target != "leader" &&
                                (is_struck[node] || (target == "follower" && node == leader()));
         ++tries) {
      node = (node + 1) % count;
    }
    is_struck[node] = true;
  }
  std::vector<Machine*> machines;
  for (Machine& machine : cluster_.machines()) {
    if (is_struck[machine.id]) {
      machines.push_back(&machine);
    }
  }
  return machines;
}

// Any client may be using a queue on any node.
void NodeEffect::expose(const std::vector<Machine*>& machines, Time until, Exposure& caught) const {
  if (std::none_of(machines.begin(), machines.end(), [](const Machine* machine) { return machine->is_up; })) {
    return;
  }
  for (const Process& process : deployment_.processes.all()) {
    process.add_exposure(caught, false);
  }
  for (const Program& program : deployment_.programs) {
    for (const auto& [socket, name] : program.sockets) {
      socket->add_exposure(caught);
    }
  }
  for (Socket* socket : cluster_.open_sockets()) {
    socket->count_traffic(until, caught);
  }
  if (takes_node_away(spec_.kind)) {
    cluster_.broker().for_each_queue([&](const core::Queue& queue) { caught.queued += queue.ready(); });
  }
}

void NodeEffect::strike(Time until, Dice dice, Exposure& caught) {
  const std::vector<Machine*> machines = victims(dice);
  expose(machines, until, caught);
  if (takes_node_away(spec_.kind)) {
    cluster_.broker().for_each_queue([&](const core::Queue& queue) {
      if (std::any_of(machines.begin(), machines.end(),
                      [&](const Machine* each) { return each->id == queue.node(); })) {
        cluster_.bookkeeper().on_node_failure(queue, until);
      }
    });
  }
  for (Machine* machine : machines) {
    Disk& disk = machine->disk;
    switch (action_) {
      case Action::stop: cluster_.stop(*machine, spec_.kind, until); break;
      case Action::freeze: cluster_.freeze(*machine, until); break;
      // All the struck nodes go to one side of the partition.
      case Action::split_off: cluster_.split_off(machines, until); return;
      case Action::slow_disk:
        disk.slow_until = std::max(disk.slow_until, until);
        disk.slowness = *spec_.delay;
        break;
      case Action::stall_disk: disk.stalled_until = std::max(disk.stalled_until, until); break;
      case Action::raise_alarm:
        if (machine->is_up) {
          cluster_.alarms().inject(machine->id, until);
        }
        break;
    }
  }
}

}  // namespace brokersim
