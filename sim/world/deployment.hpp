#pragma once

#include <deque>
#include <set>

#include "sim/world/clients/processes.hpp"
#include "sim/world/clients/program.hpp"
#include "sim/world/consumers/consumer.hpp"
#include "sim/world/publishers/publisher.hpp"

namespace brokersim {

/// Everything in a run that a fault can strike.
struct Deployment : Pinned {
  /// Throws InputError.
  Deployment(Engine& engine, const Scenario& scenario, TraceSink* trace);

  /// With real programs, the described clients wait for this, and their times count from now.
  void start_clients();

  /// Messages that are on their way: in publishers, sockets, queues and consumers, but not parked.
  [[nodiscard]] std::uint64_t backlog();
  /// By how much the backlog varies while messages flow: one message for each consumer channel.
  [[nodiscard]] std::uint64_t usual_traffic() const;
  /// Whether every client is running and connected.
  [[nodiscard]] bool has_recovered() const;

  Ledger ledger;
  Cluster cluster;
  Processes processes;
  Consumer::SharedState shared;
  std::deque<Publisher> publishers;
  std::deque<Consumer> consumers;
  /// In the ledger, each comes after the publishers and after the consumers.
  std::deque<Program> programs;

 private:
  /// Whether the queue's TTL passes its messages on to a consumer within the run, so that they are not parked there.
  bool is_delay(const core::Queue& queue);
  bool leads_to_consumer(const core::VirtualHost& vhost, const core::DeadLetterAddress& address,
                         std::set<std::string>& seen);

  std::map<const core::Queue*, bool> delays_;
};

}  // namespace brokersim
