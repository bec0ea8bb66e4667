#pragma once

#include <deque>
#include <map>
#include <vector>

#include "sim/world/clients/retry_schedule.hpp"
#include "sim/world/consumers/consumer_instance.hpp"
#include "sim/world/consumers/feed.hpp"
#include "sim/world/consumers/shutdown.hpp"
#include "sim/world/ledger/histogram.hpp"

namespace brokersim {

/// One entry of a scenario's consumers: what its instances have in common.
class Consumer : Pinned {
 public:
  struct Statistics {
    std::uint64_t calls = 0;
    std::uint64_t successes = 0;
    std::uint64_t failures = 0;
    /// Messages that this consumer was the first to finish.
    std::uint64_t processed = 0;
    std::uint64_t redelivered = 0;
    std::uint64_t deduplicated = 0;
    std::uint64_t republished = 0;
    std::uint64_t stale_tags = 0;
    std::uint64_t max_buffered = 0;
    /// Subscriptions that the broker cancelled.
    std::uint64_t cancels = 0;
    /// Calls that were running when a stopping process exited or was killed.
    std::uint64_t interrupted_calls = 0;
    Time first_delivery_at = never;
    Time last_finished_at = 0;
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
    std::deque<Feed> feeds;
    /// There is one for each process with a consumer.
    std::map<const Process*, Shutdown> shutdowns;
    /// How many of the latest handler calls in a row were bound to be repeated.
    std::uint64_t futile_calls = 0;
    /// By account, when each message's latest call failed.
    std::vector<MessageMarks<Time>> failures;
    /// By account, the consumers of the queue.
    std::map<Account, Behaviour::Rivals> rivals;
  };

  /// The publishers must have been created already.
  Consumer(Cluster& cluster, const ConsumerSpec& spec, int index, const std::vector<Process*>& processes,
           SharedState& shared);
  void start();

  // Planned changes call these. A process that is not wanted, or that moves, stops as its `on_stop` says.
  void scale_to(std::uint32_t count);
  void move_to(const std::vector<std::string>& queues, Time downtime);
  /// Decides anew whether the prefetch is global, and whether the broker accepts that.
  void choose_prefetch(Cluster& cluster);
  /// Whether a planned change has stopped all of its instances.
  [[nodiscard]] bool is_retired() const;

  [[nodiscard]] const std::string& name() const { return spec_.name; }
  [[nodiscard]] const ConsumerSpec& spec() const { return spec_; }
  [[nodiscard]] int index() const { return index_; }
  [[nodiscard]] Dice dice() const { return dice_; }
  [[nodiscard]] const Statistics& statistics() const { return statistics_; }
  Statistics& statistics() { return statistics_; }
  [[nodiscard]] SharedState& shared() const { return shared_; }
  [[nodiscard]] const std::deque<ConsumerInstance>& instances() const { return instances_; }
  /// Null unless the consumer does the work of a shovel.
  [[nodiscard]] Shovel* shovel() const { return instances_.front().shovel(); }
  /// There is one for each of the consumer's queues, in their order.
  [[nodiscard]] const std::vector<Feed*>& feeds() const { return feeds_; }
  /// Whether the consumer asks for one prefetch for a whole channel, and the broker's version has such a thing.
  [[nodiscard]] bool has_global_prefetch() const { return has_global_prefetch_; }
  /// The error with which the broker ends every try to subscribe; empty if there is none.
  [[nodiscard]] const std::string& refusal() const { return refusal_; }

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

 private:
  const ConsumerSpec& spec_;
  int index_;
  Dice dice_;
  SharedState& shared_;
  Statistics statistics_;
  std::vector<Feed*> feeds_;
  bool has_global_prefetch_ = false;
  std::string refusal_;
  /// The messages that durable deduplication remembers.
  FinishedMarks finished_;
  std::deque<ConsumerInstance> instances_;
};

}  // namespace brokersim
