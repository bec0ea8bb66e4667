#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "sim/world/changes/operator.hpp"
#include "sim/world/deployment.hpp"
#include "sim/world/faults/fault.hpp"

namespace brokersim {

enum class Outcome : std::uint8_t { drained, time_limit, stalled, livelock };

/// Called now and then with the part of the run that is done, from 0 to 1. It may throw to end the run.
using Progress = std::function<void(double)>;

/// Runs one scenario, once: a broker, its clients and their faults on one engine.
class World : Pinned {
 public:
  /// A client that cannot go on, and why.
  struct Wait {
    std::string who;
    std::string what;
  };

  /// The scenario and the sink must outlive the world. Throws InputError.
  explicit World(const Scenario& scenario, TraceSink* trace = nullptr);

  /// Call this before `run`, on a world that continues past the end of another. No message is produced from
  /// `load_until` on, and from `cut` on, a parked message that expires still counts as parked.
  void play_out(Time cut, Time load_until);
  /// Runs to the end and closes the ledger. Throws InputError if that would take too much memory.
  void run(const Progress& progress = {});
  /// The first half of `run`: all that happens before `until`, or less if nothing is left to do. Between two calls, the
  /// topology may change. Throws as `run` does.
  void advance(Time until, const Progress& progress = {});
  /// The second half of `run`: ends the run where it stands, and closes the ledger.
  void finish();
  /// Ends a run with real programs. Whoever moved its clock knows how it ended.
  void finish(Outcome outcome, std::vector<Wait> waits);

  [[nodiscard]] const Scenario& scenario() const { return deployment_.cluster.scenario(); }
  [[nodiscard]] Time now() const { return engine_.now(); }
  /// How much virtual time the run took.
  [[nodiscard]] Time length() const { return now() == scenario().duration - 1 ? scenario().duration : now(); }
  /// The approximate number of events, as a measure of the work so far.
  [[nodiscard]] std::uint64_t events() const { return events_; }
  [[nodiscard]] Outcome outcome() const { return outcome_; }
  Cluster& cluster() { return deployment_.cluster; }
  [[nodiscard]] const Cluster& cluster() const { return deployment_.cluster; }
  [[nodiscard]] const std::deque<Publisher>& publishers() const { return deployment_.publishers; }
  [[nodiscard]] const std::deque<Consumer>& consumers() const { return deployment_.consumers; }
  /// Every pair of a consumer and one of its queues.
  [[nodiscard]] const std::deque<Feed>& feeds() const { return deployment_.shared.feeds; }
  [[nodiscard]] const std::deque<Downstream>& downstreams() const { return deployment_.shared.downstreams; }
  [[nodiscard]] const std::deque<Fault>& faults() const { return faults_; }
  std::deque<Fault>& faults() { return faults_; }
  [[nodiscard]] const Operator& changes() const { return operator_; }
  [[nodiscard]] const std::deque<Program>& programs() const { return deployment_.programs; }
  Deployment& deployment() { return deployment_; }
  /// Copies that wait in a queue at the end and have a TTL.
  [[nodiscard]] std::uint64_t expiring() const { return expiring_; }
  /// The clients and queues that cannot go on, if the run has stalled.
  [[nodiscard]] const std::vector<Wait>& waits() const { return waits_; }

 private:
  /// Turns std::bad_alloc into an InputError that says what filled the memory.
  void within_memory(const std::function<void()>& work);
  Outcome simulate(Time until, const Progress& progress);
  void conclude();
  [[nodiscard]] double fraction_done() const;
  /// The time of the next event that can change the course of an idle run.
  [[nodiscard]] Time next_awakening();

  // In deadlock.cpp.
  [[nodiscard]] bool is_stalled();
  [[nodiscard]] bool has_stalled_under_load();
  [[nodiscard]] bool has_uncommitted_publishes();
  [[nodiscard]] bool fault_may_end_loop() const;
  [[nodiscard]] bool only_loops_are_left();
  void list_waits();

  // In exhaustion.cpp.
  [[nodiscard]] std::string describe_exhaustion();

  // In census.cpp.
  [[nodiscard]] bool queues_add_up();
  /// Tells the ledger where every copy is. Returns whether any copy is in an endless loop.
  bool take_census();
  [[nodiscard]] std::vector<PendingState> states_by_account();
  /// A loop ends when the queue that the message fails in has lost its last consumer.
  bool still_loops(Ticket ticket, const std::vector<PendingState>& states);

  Engine engine_;
  Deployment deployment_;
  Operator operator_{deployment_};
  std::deque<Fault> faults_;
  std::uint64_t events_ = 0;
  /// After this many futile handler calls in a row, the world next checks for a livelock.
  std::uint64_t suspicion_ = 16;
  std::uint64_t expiring_ = 0;
  std::vector<Wait> waits_;
  /// This is freed when memory runs out, to make room for the error message.
  std::vector<char> emergency_memory_;
  Outcome outcome_ = Outcome::drained;
};

}  // namespace brokersim
