#pragma once

#include <deque>

#include "sim/clients/processes.hpp"
#include "sim/consumers/consumer.hpp"
#include "sim/publishers/publisher.hpp"

namespace brokersim {

/// Everything in a run that a fault can strike.
struct Cast : Pinned {
  /// Throws InputError.
  Cast(Engine& engine, const Scenario& scenario, TraceSink* trace);

  /// Messages that are on their way: in publishers, sockets, queues and consumers, but not parked.
  [[nodiscard]] std::uint64_t backlog();
  /// By how much the backlog comes and goes while messages flow: one for each worker's channel.
  [[nodiscard]] std::uint64_t usual_traffic() const;
  /// Whether every client is running and connected.
  [[nodiscard]] bool has_recovered() const;

  Cluster cluster;
  Processes processes;
  Consumer::Commons commons;
  std::deque<Publisher> publishers;
  std::deque<Consumer> consumers;
};

}  // namespace brokersim
