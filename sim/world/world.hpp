#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "sim/clients/consumer.hpp"
#include "sim/clients/publisher.hpp"
#include "sim/faults/fault.hpp"

namespace brokersim {

enum class Outcome : std::uint8_t { drained, time_limit, stalled, livelock };

/// Called now and then with the part of the run that is done, from 0 to 1. It may throw to end the run.
using Progress = std::function<void(double)>;

/// A scenario come to life: a broker, its clients and their faults on one engine. It runs once.
class World : Pinned {
 public:
  /// The scenario and the sink must outlive it. Throws InputError.
  explicit World(const Scenario& scenario, TraceSink* trace = nullptr);

  /// To the end, when the ledger is closed.
  void run(const Progress& progress = {});

  [[nodiscard]] const Scenario& scenario() const { return node_.scenario(); }
  [[nodiscard]] Time now() const { return engine_.now(); }
  /// How much virtual time the run took.
  [[nodiscard]] Time length() const { return now() == scenario().duration - 1 ? scenario().duration : now(); }
  [[nodiscard]] Outcome outcome() const { return outcome_; }
  BrokerNode& node() { return node_; }
  [[nodiscard]] const std::vector<std::unique_ptr<Publisher>>& publishers() const { return publishers_; }
  [[nodiscard]] const std::vector<std::unique_ptr<Consumer>>& consumers() const { return consumers_; }
  [[nodiscard]] const std::vector<std::unique_ptr<Fault>>& faults() const { return faults_; }
  /// Copies that wait in a queue at the end and have a TTL.
  [[nodiscard]] std::uint64_t expiring() const { return expiring_; }

 private:
  Outcome simulate(const Progress& progress);
  [[nodiscard]] double fraction_done() const;
  [[nodiscard]] bool is_stalled();
  [[nodiscard]] bool fault_may_end_loop() const;
  [[nodiscard]] bool only_loops_are_left();
  /// Tells the ledger where every copy is. Says whether any is in an endless loop.
  bool take_census();
  [[nodiscard]] std::vector<Motion> motion_by_account();

  Engine engine_;
  BrokerNode node_;
  std::vector<std::unique_ptr<Publisher>> publishers_;
  std::vector<std::unique_ptr<Consumer>> consumers_;
  std::vector<std::unique_ptr<Fault>> faults_;
  std::uint64_t futile_calls_ = 0;
  std::uint64_t expiring_ = 0;
  Outcome outcome_ = Outcome::drained;
};

}  // namespace brokersim
