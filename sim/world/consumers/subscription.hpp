#pragma once

#include <deque>
#include <map>
#include <vector>

#include "sim/world/clients/client_channel.hpp"
#include "sim/world/consumers/worker.hpp"

namespace brokersim {

/// A channel that consumes: the deliveries that wait on it, the workers that take them, and how they are settled.
class Subscription final : public ClientChannel {
 public:
  Subscription(ConsumerInstance& instance, std::uint32_t most_workers);

  [[nodiscard]] ConsumerInstance& instance() const { return instance_; }
  /// Whether the channel will never finish another message: its prefetch is taken by deliveries that it will never
  /// settle, or that fail and come back, or no worker is left.
  [[nodiscard]] bool is_jammed() const;
  /// What the channel waits for in a run that has stalled; empty if nothing.
  [[nodiscard]] std::string complaint() const;
  /// The time of the next basic.get if the queue has a message ready, and otherwise `never`.
  [[nodiscard]] Time fruitful_poll() const;
  [[nodiscard]] bool has_free_worker() const { return !idle_.empty() || worker_count_ < most_workers_; }
  [[nodiscard]] std::size_t buffered() const { return buffer_.size(); }
  [[nodiscard]] std::size_t in_flight() const;
  /// Visits the deliveries that the channel has yet to settle, those still in the network included. `is_handled` means
  /// that the handler is done and waits for a confirm.
  void for_each_unfinished(const std::function<void(const core::Message&, bool is_handled)>& visit) const;
  /// The deliveries that the handler is done with and will never settle.
  [[nodiscard]] const std::vector<Delivery>& held() const { return held_; }
  void blame_all(const std::shared_ptr<const std::string>& trigger) const;

  /// Gives waiting deliveries to idle workers.
  [[gnu::noinline, gnu::flatten]] void work();
  void pause(Time span);
  void on_crash();

  // The workers call these.
  [[nodiscard]] bool is_live(const Delivery& delivery) const { return delivery.epoch == epoch_ && is_open(); }
  void settle(const Delivery& delivery, SettleAction action, bool may_cover_others);
  /// Records the loss of a delivery that the broker no longer has and that the handler will not finish.
  void abandon(const Delivery& delivery);
  void on_idle(Worker& worker) { idle_.push_back(&worker); }
  void count_call(bool is_futile, bool took_down);

 private:
  void set_up(Socket& socket, core::Label channel) override;
  void on_ready() override { work(); }
  [[gnu::flatten]] void on_reply(const Reply& reply) override;
  void on_undelivered(const Reply& reply) override;
  void on_error(const std::string& error) override { blame_all(std::make_shared<const std::string>(error)); }
  void on_lost(bool is_reset) override;
  [[nodiscard]] bool awaits_queue() const override;

  [[nodiscard]] Leg leg_of(const core::Message& copy) const;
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
  void for_each_in_network(const std::function<void(const core::Message&)>& visit) const;
  template <typename Visit>
  void for_each_delivery(Visit visit, bool with_buffer) const;
  template <typename Predicate>
  void discard_if(Predicate is_gone);

  ConsumerInstance& instance_;
  Consumer& consumer_;
  const ConsumerSpec& spec_;
  std::uint32_t most_workers_;
  bool reads_ahead_;
  /// Counts the channels that the subscription has lost.
  std::uint32_t epoch_ = 0;
  /// The highest delivery tag that has settled other deliveries with `multiple`.
  std::uint64_t covered_up_to_ = 0;
  Ring<Delivery> buffer_;
  std::multimap<Time, Delivery> delayed_;
  std::vector<Delivery> held_;
  std::deque<Worker> workers_;
  std::vector<Worker*> idle_;
  std::size_t worker_count_ = 0;
  bool is_handing_out_ = false;
  bool is_getting_ = false;
  std::uint64_t polls_ = 0;
  std::uint64_t futile_calls_ = 0;
  bool is_futility_fatal_ = false;
  Deadline delay_timer_;
  Deadline batch_timer_;
  Deadline poll_timer_;
};

}  // namespace brokersim
