#pragma once

#include <vector>

#include "sim/engine/deadline.hpp"
#include "sim/world/consumers/feed.hpp"

namespace brokersim {

class Consumer;
class ConsumerInstance;
class Subscription;

struct Delivery {
  core::Message message;
  Feed* feed = nullptr;
  std::uint64_t tag = 0;
  Time arrived_at = 0;
  /// Which of the subscription's successive channels the delivery came on.
  std::uint32_t epoch = 0;
  /// The room that the delivery still takes in the socket's buffer.
  std::uint32_t unread_bytes = 0;
};

/// A thread that calls the handler for a delivery or a batch, tries again if it may, and settles.
class Worker : Pinned {
 public:
  struct Item {
    Delivery delivery;
    Leg leg;
    const Behaviour* behaviour = nullptr;
    Dice dice{0};
    const Conclusion* conclusion = nullptr;
    /// Whether the handler has published a copy, and whether that copy has any confirm that it needs.
    bool was_sent = false;
    bool is_published = false;
  };

  explicit Worker(Subscription& subscription);

  [[nodiscard]] const std::vector<Item>& batch() const { return batch_; }
  [[nodiscard]] bool is_concluding() const { return phase_ == Phase::confirming; }
  /// Whether the worker waits for ever. A wait for a confirm does not count, since the confirm may come at any moment.
  [[nodiscard]] bool is_gone() const { return !is_concluding() && timer_.is_set() && timer_.due() >= forever; }

  void add(const Delivery& delivery);
  void begin();
  void on_confirm(std::uint64_t round, std::size_t index, bool is_stored);
  void pause(Time span);
  /// Called when the worker's process crashes.
  void kill();

 private:
  /// `advance` says what the worker does when the wait of each phase is over.
  enum class Phase : std::uint8_t { idle, sleeping, working, downstream, confirming, restarting };

  void wake();
  [[gnu::noinline, gnu::flatten]] void advance();
  void wait(Phase phase, Time until);
  void begin_call();
  [[nodiscard, gnu::noinline]] HandlerFunction::Reply ask_function(const Item& item, std::uint32_t attempt) const;
  [[gnu::noinline]] void call_downstream();
  void end_call();
  void succeed(Item& item);
  [[gnu::noinline]] void end_failed_call();
  [[gnu::noinline]] void note_retry(const Delivery& delivery, std::uint32_t earlier_calls);
  void fail(Item& item, bool tries_again);
  [[nodiscard, gnu::noinline]] std::shared_ptr<const std::string> trigger(const char* what) const;
  [[gnu::noinline]] void publish_copies();
  void settle();
  void settle(const Item& item, bool is_covered_by_next);
  [[nodiscard]] static SettleAction action_of(const Item& item);
  [[gnu::noinline]] void take_down(FailureScope scope, const std::shared_ptr<const std::string>& cause);
  void release_batch();

  Subscription& subscription_;
  ConsumerInstance& instance_;
  Consumer& consumer_;
  const ConsumerSpec& spec_;
  Engine& engine_;
  Ledger& ledger_;

  std::vector<Item> batch_;
  Phase phase_ = Phase::idle;
  Timer timer_;
  /// Counts the worker's batches, so that a late confirm is not credited to a later batch.
  std::uint64_t round_ = 0;
  std::uint32_t attempts_ = 0;
  /// The first item of the batch that failed in the latest call.
  const Item* culprit_ = nullptr;
  bool had_effect_ = false;
  bool calls_downstream_ = false;
  std::size_t unconfirmed_ = 0;
  Time began_at_ = 0;
  Time paused_until_ = 0;
};

}  // namespace brokersim
