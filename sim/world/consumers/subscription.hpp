#pragma once

#include <deque>
#include <map>
#include <vector>

#include "sim/world/consumers/onward_channel.hpp"
#include "sim/world/consumers/worker.hpp"

namespace brokersim {

/// A channel that consumes from each of a consumer's queues: the deliveries that wait on it, the workers that take
/// them, and how they are settled.
class Subscription final : public OnwardChannel {
 public:
  Subscription(ConsumerInstance& instance, std::uint32_t most_workers);

  [[nodiscard]] ConsumerInstance& instance() const { return instance_; }
  /// Whether the channel will never be subscribed to this queue again.
  [[nodiscard]] bool has_left(const Feed& feed) const;
  /// Empty unless the broker's doing has made the channel leave the queue.
  [[nodiscard]] Departure departure(const Feed& feed) const;
  /// Whether the channel will never finish another message from this queue: it has left, its prefetch is taken by
  /// deliveries that it will never settle, or that fail and come back, or no worker is left.
  [[nodiscard]] bool is_jammed(const Feed& feed) const;
  [[nodiscard]] bool is_subscribed(const Feed& feed) const {
    return is_open() && (spec_.polls || sources_[feed.index()].state == State::subscribed);
  }
  /// What the channel waits for in a run that has stalled; empty if nothing.
  [[nodiscard]] std::string complaint(const Feed& feed) const;
  /// The time of the next basic.get if the queue has a message ready, and otherwise `never`.
  [[nodiscard]] Time fruitful_poll() const;
  [[nodiscard]] bool has_free_worker() const { return !idle_.empty() || worker_count_ < most_workers_; }
  [[nodiscard]] std::size_t buffered() const { return buffer_.size(); }
  [[nodiscard]] std::size_t buffered(const Feed& feed) const;
  [[nodiscard]] std::size_t running_calls() const;
  [[nodiscard]] std::size_t in_flight() const;
  /// Whether a channel that is winding down has done all that it means to.
  [[nodiscard]] bool is_at_rest() const;
  /// Visits the deliveries that the channel has yet to settle, those still in the network included. `is_handled` means
  /// that the handler is done and waits for a confirm.
  void for_each_unfinished(const std::function<void(const Delivery&, bool is_handled)>& visit) const;
  /// The deliveries that the handler is done with and will never settle.
  [[nodiscard]] const std::vector<Delivery>& held() const { return held_; }
  void blame_all(const std::shared_ptr<const std::string>& trigger) const;

  /// Gives waiting deliveries to idle workers.
  [[gnu::noinline, gnu::flatten]] void work();
  void pause(Time span);
  void on_crash();
  /// Closes the channel until its process starts again.
  void depart(const Departure& why);

  // The workers call these.
  [[nodiscard]] bool is_live(const Delivery& delivery) const { return delivery.epoch == epoch_ && is_open(); }
  void settle(const Delivery& delivery, SettleAction action, bool may_cover_others);
  /// Records the loss of a delivery that the broker no longer has and that the handler will not finish.
  void abandon(const Delivery& delivery);
  void on_idle(Worker& worker) { idle_.push_back(&worker); }
  void count_call(const Feed& feed, bool is_futile, bool took_down);

 private:
  enum class State : std::uint8_t {
    unsubscribed,
    subscribed,
    /// The client has sent basic.cancel, and deliveries may still come.
    cancelling,
    /// The broker has cancelled the subscription, and the client does nothing about it.
    dropped,
    /// The channel went on without this queue, and looks for it from time to time.
    skipped,
    /// The queue that was skipped is back, and basic.consume is on its way.
    subscribing,
  };

  /// The channel's subscription to one queue.
  struct Source {
    Feed* feed;
    State state = State::unsubscribed;
    /// The queue that was subscribed to. Another may have its name by now.
    const core::Queue* queue = nullptr;
    std::uint64_t futile_calls = 0;
    /// When and why the broker cancelled the subscription.
    std::string cancellation{};
  };

  void on_ready() override { work(); }
  [[gnu::flatten]] void on_reply(const Reply& reply) override;
  void on_undelivered(const Reply& reply) override;
  void on_error(const std::string& error) override { blame_all(std::make_shared<const std::string>(error)); }
  void on_lost(bool is_reset) override;

  // In subscribing.cpp.
  void set_up(Socket& socket, core::Label channel) override;
  [[nodiscard]] std::vector<Errand> errands(const Request& request) const override;
  void carry_out(Socket& socket, const Request& request) override;
  void react_to_error() override;
  [[nodiscard]] bool awaits_queue() const override;
  [[nodiscard]] bool is_current(const Socket& socket, core::Label channel) const {
    return &socket == socket_ && channel == label_;
  }
  void subscribe(Socket& socket, core::Label channel, Source& source);
  [[nodiscard]] std::uint16_t wanted_prefetch() const;
  [[gnu::noinline]] void adjust_prefetch();
  [[gnu::noinline]] void on_other_reply(const Reply& reply);
  void on_cancel(Source& source);
  void on_missing_queue(const MissingQueueSpec& spec);
  void exit_process(const Departure& why);
  void schedule_recheck();
  void recheck();
  [[nodiscard]] bool is_winding_down() const;
  [[nodiscard]] bool takes_buffer() const;
  [[nodiscard]] bool expects_deliveries() const;
  [[gnu::noinline]] void wind_down();

  [[nodiscard]] Leg leg_of(const Delivery& delivery) const;
  [[nodiscard]] Delivery delivery_in(const Reply& reply) const { return {reply.message, sources_[reply.source].feed}; }
  void discard(const Delivery& delivery);
  void receive(const Reply& reply);
  void read(Delivery& delivery);
  void release_delayed();
  [[nodiscard]] bool has_batch();
  void hand_out();
  [[gnu::noinline]] Worker& add_worker();
  [[gnu::noinline]] void delay(const Delivery& delivery, Time due);
  [[gnu::noinline]] void hold(const Delivery& delivery);
  [[gnu::noinline]] bool skip_if_finished(const Delivery& delivery);
  [[gnu::noinline]] void poll();
  [[gnu::noinline]] void rest(Time extra);
  [[gnu::noinline]] void cover_others(const Delivery& delivery, bool multiple);
  void for_each_in_network(const std::function<void(const Delivery&)>& visit) const;
  template <typename Visit>
  void for_each_delivery(Visit visit, bool with_buffer) const;
  template <typename Predicate>
  void discard_if(Predicate is_gone);

  const ConsumerSpec& spec_;
  std::uint32_t most_workers_;
  bool reads_ahead_;
  /// Counts the channels that the subscription has lost.
  std::uint32_t epoch_ = 0;
  bool is_handing_out_ = false;
  bool is_getting_ = false;
  bool is_futility_fatal_ = false;
  /// The channel works through its buffer after a cancel, and is then replaced.
  bool is_draining_ = false;
  std::uint64_t futile_calls_ = 0;
  std::size_t worker_count_ = 0;
  std::vector<Worker*> idle_;
  Ring<Delivery> buffer_;
  /// By the index of the feed.
  std::vector<Source> sources_;
  std::multimap<Time, Delivery> delayed_;
  /// The latest global prefetch that the channel has asked for.
  std::uint16_t prefetch_ = 0;
  /// The tries in a row that have met a missing queue, and the connection that they were made on.
  std::uint32_t failed_tries_ = 0;
  const Socket* tried_on_ = nullptr;
  Time subscribed_at_ = 0;
  std::optional<Departure> departure_;
  /// Why the process ended by itself, if it is never started again.
  std::optional<Departure> last_words_;
  /// The highest delivery tag that has settled other deliveries with `multiple`.
  std::uint64_t covered_up_to_ = 0;
  std::vector<Delivery> held_;
  std::deque<Worker> workers_;
  std::uint64_t polls_ = 0;
  Deadline delay_timer_;
  Deadline batch_timer_;
  Deadline poll_timer_;
  Deadline recheck_timer_;
};

}  // namespace brokersim
