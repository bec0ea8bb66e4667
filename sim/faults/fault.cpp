#include "sim/faults/fault.hpp"

namespace brokersim {
namespace {

/// By what the fault is, and only among equals by its place in the list.
Dice dice_of(const Scenario& scenario, std::size_t index) {
  const FaultSpec& spec = scenario.faults[index];
  const auto earlier_equals =
      std::count_if(scenario.faults.begin(), scenario.faults.begin() + static_cast<std::ptrdiff_t>(index),
                    [&](const FaultSpec& other) {
                      return other.kind == spec.kind && other.name == spec.name && other.target == spec.target;
                    });
  return scenario.dice()
      .with(name_of(spec.kind))
      .with(spec.name)
      .with(spec.target)
      .with(static_cast<std::uint64_t>(earlier_equals));
}

}  // namespace

FaultSchedule::FaultSchedule(const Scenario& scenario, std::size_t index)
    : spec_(scenario.faults[index]),
      dice_(dice_of(scenario, index)),
      until_(std::min(scenario.duration - 1, spec_.until ? spec_.until->draw(dice_.with("until")) : never)),
      next_(spec_.at ? spec_.at->draw(dice_.with("at")) : gap()) {
  check_bounds();
}

void FaultSchedule::advance() {
  ++struck_;
  next_ = spec_.every ? next_ + gap() : never;
  check_bounds();
}

void FaultSchedule::check_bounds() {
  if (next_ > until_ || (spec_.count && struck_ >= *spec_.count)) {
    next_ = never;
  }
}

Fault::Fault(BrokerNode& node, std::size_t index, const std::vector<Client*>& clients,
             const std::vector<std::unique_ptr<Consumer>>& consumers)
    : node_(node),
      spec_(node.scenario().faults[index]),
      schedule_(node.scenario(), index),
      timer_(node.engine(), Callback::to<&Fault::strike>(this)) {
  const auto is_target = [&](const Client& client) {
    return spec_.target.empty() || stops_the_broker(spec_.kind) || client.name() == spec_.target;
  };
  if (spec_.kind == FaultKind::consumer_crash) {
    for (const auto& consumer : consumers) {
      if (is_target(*consumer)) {
        consumers_.push_back(consumer.get());
        clients_.push_back(consumer.get());
      }
    }
  } else {
    std::copy_if(clients.begin(), clients.end(), std::back_inserter(clients_),
                 [&](const Client* client) { return is_target(*client); });
  }
  timer_.set_background(spec_.every.has_value());
  schedule();
}

void Fault::schedule() {
  if (schedule_.next() != never) {
    timer_.set(schedule_.next());
  }
}

void Fault::strike() {
  constexpr std::size_t most_listed = 1000;
  const Time downtime = schedule_.next_downtime();
  if (++fired_ <= most_listed) {
    strikes_.push_back({schedule_.next(), downtime});
  }
  if (node_.is_up() || !stops_the_broker(spec_.kind)) {
    for (const Client* client : clients_) {
      client->add_exposure(caught_);
    }
  }
  if (spec_.kind == FaultKind::connection_reset) {
    for (Client* client : clients_) {
      client->reset_connection(downtime);
    }
  } else if (spec_.kind == FaultKind::consumer_crash) {
    for (Consumer* consumer : consumers_) {
      consumer->crash(downtime);
    }
  } else {
    if (node_.is_up()) {
      node_.broker().for_each_queue([&](const core::Queue& queue) { caught_.queued += queue.ready(); });
    }
    node_.stop(spec_.kind, downtime, caught_.publishes);
  }
  schedule_.advance();
  schedule();
}

}  // namespace brokersim
