#include "sim/world/faults/client_effect.hpp"

#include <set>

namespace brokersim {

ClientEffect::ClientEffect(Deployment& deployment, const FaultSpec& spec, Action action)
    : deployment_(deployment), spec_(spec), action_(action) {
  std::set<const Process*> seen;
  const auto aim = [&](const ClientSpec& client) {
    if (client.lives_in_node && spec.targets.empty()) {
      return;
    }
    const std::vector<Process*>& processes = deployment.processes.of(client);
    for (std::uint32_t index = 0; index < processes.size() && spec.aims_at(client.name); ++index) {
      if (spec.instance.value_or(index + 1) == index + 1 && seen.insert(processes[index]).second) {
        victims_.push_back(processes[index]);
      }
    }
  };
  const Scenario& scenario = deployment.cluster.scenario();
  const Victim victim = victim_of(spec.kind);
  if (victim == Victim::client || victim == Victim::consumer) {
    std::for_each(scenario.consumers.begin(), scenario.consumers.end(), aim);
  }
  if (victim == Victim::client || victim == Victim::publisher) {
    std::for_each(scenario.publishers.begin(), scenario.publishers.end(), aim);
  }
}

Exposure ClientEffect::traffic() const {
  Exposure traffic;
  for (const Process* process : victims_) {
    process->add_traffic(traffic);
  }
  return traffic;
}

Time ClientEffect::lingers_until() const {
  Time latest = 0;
  for (std::size_t index = 0; action_ == Action::stop && traffic_before_ && index < victims_.size(); ++index) {
    latest = std::max(latest, deployment_.shared.shutdowns.at(victims_[index]).over_at());
  }
  return latest;
}

void ClientEffect::on_over(Exposure& caught) {
  if (const auto before = std::exchange(traffic_before_, std::nullopt)) {
    const Exposure after = traffic();
    caught.publishes += after.publishes - before->publishes;
    caught.queued += after.queued - before->queued;
  }
}

void ClientEffect::strike(Time until, Dice /*dice*/, Exposure& caught) {
  const bool is_crash = action_ == Action::crash || action_ == Action::stop;
  const bool ends_connection = is_crash || action_ == Action::reset;
  for (const Process* process : victims_) {
    process->add_exposure(caught, is_crash);
  }
  if (!traffic_before_ && ends_connection) {
    traffic_before_ = traffic();
  }
  for (Process* process : victims_) {
    switch (action_) {
      case Action::crash: process->crash(until); break;
      case Action::stop: deployment_.shared.shutdowns.at(process).signal(until); break;
      case Action::reset: process->reset_connection(until); break;
      case Action::black_hole: process->black_hole(spec_.direction.value_or(Direction::both), until); break;
      case Action::slow_down: process->slow_down(until, *spec_.delay); break;
      case Action::pause: process->pause(until); break;
    }
    if (!ends_connection && process->socket() != nullptr) {
      process->socket()->count_traffic(until, caught);
    }
  }
  for (Program& program : deployment_.programs) {
    strike(program, until, caught);
  }
}

void ClientEffect::strike(Program& program, Time until, Exposure& caught) const {
  // Without a target, a fault for consumers strikes the services, and one for publishers the other programs.
  const Victim victim = victim_of(spec_.kind);
  const bool is_other_role = victim == (program.spec.is_service() ? Victim::publisher : Victim::consumer);
  const bool is_whole = spec_.aims_at(program.spec.name) && !(spec_.targets.empty() && is_other_role);
  for (const auto& [socket, name] : std::vector(program.sockets)) {
    const bool is_named = program.spec.name.empty() && spec_.aims_at(name);
    if ((!is_whole && !is_named) || (socket == program.spared && spec_.targets.empty()) ||
        !socket->is_open_at_broker()) {
      continue;
    }
    socket->add_exposure(caught);
    socket->count_traffic(until, caught);
    if (action_ == Action::reset) {
      socket->reset();
    } else if (action_ == Action::black_hole) {
      socket->black_hole(spec_.direction.value_or(Direction::both), until);
    } else if (action_ == Action::slow_down) {
      socket->slow_down(until, *spec_.delay);
    }
  }
  if (!is_whole || (victim != Victim::client && !program.crash)) {
    return;
  }
  switch (action_) {
    case Action::crash:
      program.add_exposure(caught);
      program.crash(until);
      break;
    case Action::stop:
      program.add_exposure(caught);
      program.stop(until);
      break;
    case Action::pause: program.pause(until); break;
    case Action::reset: program.refused_until = std::max(program.refused_until, until); break;
    case Action::black_hole: program.silent_until = std::max(program.silent_until, until); break;
    case Action::slow_down:
      program.slow_until = std::max(program.slow_until, until);
      program.slowness = *spec_.delay;
      break;
  }
}

}  // namespace brokersim
