#include "sim/faults/client_effect.hpp"

#include <set>

namespace brokersim {

ClientEffect::ClientEffect(Cast& cast, const FaultSpec& spec) : spec_(spec) {
  std::set<const Process*> seen;
  const auto aim = [&](const ClientSpec& client) {
    const std::vector<Process*>& processes = cast.processes.of(client);
    for (std::uint32_t index = 0; index < processes.size() && spec.aims_at(client.name); ++index) {
      if (spec.instance.value_or(index + 1) == index + 1 && seen.insert(processes[index]).second) {
        victims_.push_back(processes[index]);
      }
    }
  };
  const Scenario& scenario = cast.cluster.scenario();
  if (victim_of(spec.kind) != Victim::publisher) {
    std::for_each(scenario.consumers.begin(), scenario.consumers.end(), aim);
  }
  if (victim_of(spec.kind) != Victim::consumer) {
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

void ClientEffect::on_over(Exposure& caught) {
  if (const auto before = std::exchange(traffic_before_, std::nullopt)) {
    const Exposure after = traffic();
    caught.publishes += after.publishes - before->publishes;
    caught.queued += after.queued - before->queued;
  }
}

void ClientEffect::strike(Time until, Dice /*dice*/, Exposure& caught) {
  const bool is_crash = spec_.kind == FaultKind::publisher_crash || spec_.kind == FaultKind::consumer_crash;
  for (const Process* process : victims_) {
    process->add_exposure(caught, is_crash);
  }
  if (!traffic_before_ && (is_crash || spec_.kind == FaultKind::connection_reset)) {
    traffic_before_ = traffic();
  }
  for (Process* process : victims_) {
    if (is_crash) {
      process->crash(until);
    } else if (spec_.kind == FaultKind::connection_reset) {
      process->reset_connection(until);
    } else if (spec_.kind == FaultKind::black_hole) {
      process->black_hole(spec_.direction.value_or(Direction::both), until);
    } else if (spec_.kind == FaultKind::latency_spike) {
      process->slow_down(until, *spec_.delay);
    } else {
      process->pause(until);
    }
    if (!is_crash && spec_.kind != FaultKind::connection_reset && process->socket() != nullptr) {
      process->socket()->count_traffic(until, caught);
    }
  }
}

}  // namespace brokersim
