#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "sim/world/clients/retry_schedule.hpp"
#include "sim/world/consumers/behaviour.hpp"
#include "sim/world/consumers/consumer_instance.hpp"
#include "sim/world/ledger/histogram.hpp"

namespace brokersim {

/// One entry of a scenario's consumers: what its instances have in common.
class Consumer : Pinned {
 public:
  struct Statistics {
    std::uint64_t calls = 0;
    std::uint64_t successes = 0;
    std::uint64_t failures = 0;
    std::uint64_t failures_in_a_row = 0;
    /// Messages that this consumer was the first to finish.
    std::uint64_t processed = 0;
    std::uint64_t redelivered = 0;
    std::uint64_t deduplicated = 0;
    std::uint64_t republished = 0;
    std::uint64_t stale_tags = 0;
    std::uint64_t max_buffered = 0;
    Time first_delivery_at = never;
    Time last_finished_at = 0;
    Time last_success_at = 0;
    Histogram latency;
    /// The time from production to delivery, and from delivery to the handler call.
    Histogram queue_wait;
    Histogram client_wait;
    /// The index is that of the class's name. The list is empty unless there are several classes.
    std::vector<Histogram> latency_by_class;
    PeakRate call_rate;
    RetrySchedule retries;
  };

  /// What all consumers share.
  struct SharedState {
    std::deque<Downstream> downstreams;
    /// How many of the latest handler calls in a row were bound to be repeated.
    std::uint64_t futile_calls = 0;
    /// By account, when each message's latest call failed.
    std::vector<MessageMarks<Time>> failures;
  };

  /// The publishers must have been created already.
  Consumer(Cluster& cluster, const ConsumerSpec& spec, int index, const std::vector<Process*>& processes,
           SharedState& shared);
  void start();

  [[nodiscard]] const std::string& name() const { return spec_.name; }
  [[nodiscard]] const ConsumerSpec& spec() const { return spec_; }
  [[nodiscard]] int index() const { return index_; }
  [[nodiscard]] Dice dice() const { return dice_; }
  [[nodiscard]] const Statistics& statistics() const { return statistics_; }
  Statistics& statistics() { return statistics_; }
  [[nodiscard]] SharedState& shared() const { return shared_; }
  [[nodiscard]] const std::deque<ConsumerInstance>& instances() const { return instances_; }
  /// The latest queue with the name that the consumer uses. It may be deleted.
  [[nodiscard]] const core::Queue& queue() const {
    const core::Queue* successor = queue_->deleted() ? vhost_.find_queue(spec_.queue) : nullptr;
    return successor != nullptr ? *successor : *queue_;
  }
  [[nodiscard]] Account account() const { return account_; }
  /// Looks for the consumer's queue, and declares it again if it is gone and the consumer may do so.
  void find_queue(core::NodeId node);
  [[nodiscard]] bool awaits_queue() const;

  const Behaviour& behaviour_for(std::uint32_t kind) {
    const std::unique_ptr<Behaviour>& known = behaviours_[kind];
    return known ? *known : add_behaviour(kind);
  }
  FinishedMarks& finished() { return finished_; }

  template <typename Visit>
  void for_each_subscription(Visit visit) const {
    for (const ConsumerInstance& instance : instances_) {
      for (const Subscription& subscription : instance.subscriptions()) {
        visit(subscription);
      }
    }
  }

  /// Whether the consumer has started, and one of its processes is or will be running.
  [[nodiscard]] bool is_present() const;
  /// Whether the consumer will never be subscribed again.
  [[nodiscard]] bool has_left() const;
  /// Whether none of the consumer's channels will ever finish another message.
  [[nodiscard]] bool is_jammed() const;

 private:
  [[gnu::noinline]] const Behaviour& add_behaviour(std::uint32_t kind);

  Cluster& cluster_;
  const ConsumerSpec& spec_;
  int index_;
  Dice dice_;
  SharedState& shared_;
  core::VirtualHost& vhost_;
  const core::Queue* queue_;
  Account account_;
  /// By the kind of the message.
  std::vector<std::unique_ptr<Behaviour>> behaviours_;
  /// The messages that durable deduplication remembers.
  FinishedMarks finished_;
  std::deque<ConsumerInstance> instances_;
  Statistics statistics_;
};

}  // namespace brokersim
