#pragma once

#include <deque>

#include "sim/world/clients/retry_schedule.hpp"
#include "sim/world/ledger/histogram.hpp"
#include "sim/world/publishers/declarations.hpp"
#include "sim/world/publishers/publisher_instance.hpp"
#include "sim/world/publishers/workload.hpp"

namespace brokersim {

/// One entry of a scenario's publishers. It hands each message that falls due to its instances in turn. A
/// backlog has no instances, and puts all its messages into its queue before anything else happens.
class Publisher : Pinned {
 public:
  struct Statistics {
    std::uint64_t attempts = 0;
    std::uint64_t confirmed = 0;
    std::uint64_t nacked = 0;
    std::uint64_t returned = 0;
    std::uint64_t timed_out = 0;
    std::uint64_t gave_up = 0;
    std::uint64_t outbox_resends = 0;
    Time first_sent_at = never;
    Time last_sent_at = 0;
    Time last_confirmed_at = never;
    Time longest_confirm_gap = 0;
    Histogram confirm_latency;
    /// The time from when a message fell due until its first confirm, including waits and failed attempts.
    Histogram publish_latency;
    Histogram wait;
    RetrySchedule retries;
  };

  Publisher(Cluster& cluster, const PublisherSpec& spec, std::uint32_t index, const std::vector<Process*>& processes);
  /// Its times count from now.
  void start();

  [[nodiscard]] const std::string& name() const { return spec_.name; }
  [[nodiscard]] const PublisherSpec& spec() const { return spec_; }
  [[nodiscard]] Dice dice() const { return dice_; }
  [[nodiscard]] Time start_time() const { return start_time_; }
  [[nodiscard]] const Statistics& statistics() const { return statistics_; }
  Statistics& statistics() { return statistics_; }
  [[nodiscard]] const Workload& workload() const { return workload_; }
  Workload& workload() { return workload_; }
  [[nodiscard]] const Declarations& declarations() const { return declarations_; }
  [[nodiscard]] const std::deque<PublisherInstance>& instances() const { return instances_; }

  [[nodiscard]] bool is_exhausted() const { return workload_.is_exhausted(engine_.now()); }
  /// How many messages the publisher has yet to send, or may send again.
  [[nodiscard]] std::uint64_t in_hand() const;
  /// Whether the publisher has produced all that it will, and has no message left to send or resend.
  [[nodiscard]] bool is_done() const;
  /// Stops further messages from falling due.
  void hold_back() { due_timer_.cancel(); }

 private:
  void fill_queue();
  void on_due();

  Cluster& cluster_;
  Engine& engine_;
  const PublisherSpec& spec_;
  Dice dice_;
  Time start_time_;
  Workload workload_;
  Declarations declarations_;
  std::deque<PublisherInstance> instances_;
  Timer due_timer_;
  Statistics statistics_;
};

}  // namespace brokersim
