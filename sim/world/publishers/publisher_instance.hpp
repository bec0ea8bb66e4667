#pragma once

#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "sim/world/publishers/publishing_channel.hpp"

namespace brokersim {

/// The messages of one publishing process, from when they are produced until a channel takes them, and its outbox.
class PublisherInstance final : public ClientInstance {
 public:
  PublisherInstance(Publisher& publisher, Process& process);
  void start();

  [[nodiscard]] Publisher& publisher() const { return publisher_; }
  [[nodiscard]] Process& process() const { return process_; }
  [[nodiscard]] const std::vector<std::unique_ptr<PublishingChannel>>& channels() const { return channels_; }
  [[nodiscard]] std::uint64_t in_hand() const { return in_hand_; }
  /// Whether messages wait for a channel to take them.
  [[nodiscard]] bool has_backlog() const { return !waiting_.empty(); }
  /// Whether the instance will never send again: its process is lost, or all its channels have stopped.
  [[nodiscard]] bool has_left() const;
  void for_each_in_hand(const std::function<void(Ticket)>& visit) const;

  void accept(Ticket ticket);
  void pump_all();

  // Gives a channel the next message to send. If there is none, the channel is pumped when one comes.
  std::optional<Ticket> take(PublishingChannel& channel);
  [[nodiscard]] bool has_nothing_more() const;
  /// Takes back a message that the instance was done with, because the broker returned it.
  void take_back(Ticket ticket);
  /// Whether no channel of the instance has been opened on this connection before.
  bool is_first_on(const Socket& socket) { return std::exchange(latest_socket_, &socket) != &socket; }
  [[nodiscard]] bool has_been_on(const Socket* socket) const { return latest_socket_ == socket; }
  void on_channel_ready() { plan_sweep(); }
  void finish(Ticket ticket);
  /// Called when a message's attempts end without an ack. An outbox keeps the message; otherwise it is given up, or
  /// merely forgotten.
  [[gnu::noinline]] void let_go(Ticket ticket, bool knows_it_failed);
  [[nodiscard]] bool is_too_old(Ticket ticket, Time at) const;
  /// When the outbox will treat a publish that is still unconfirmed as failed.
  [[nodiscard]] Time resend_due(Time sent_at) const {
    return awaits_confirms_ ? sweep_after(sent_at + spec_.outbox->resend_every) - 1 : never;
  }

 private:
  void on_crash() override;
  void on_restart() override { sweep(); }
  void on_resume() override { pump_all(); }
  [[nodiscard]] bool is_dozing() const override { return !spec_.sends_idle_heartbeats && spec_.rate && in_hand_ == 0; }
  void add_exposure(Exposure& exposure, bool is_crash) const override;
  void add_traffic(Exposure& traffic) const override { traffic.publishes += accepted_; }

  [[nodiscard]] bool is_unmarked(Ticket ticket) const;
  [[nodiscard]] Time sweep_after(Time time) const;
  void keep(Ticket ticket);
  void plan_sweep();
  void sweep();
  void give_up(Ticket ticket);
  void give_up_old();
  void feed_channels();

  Publisher& publisher_;
  const PublisherSpec& spec_;
  Process& process_;
  Engine& engine_;
  Ledger& ledger_;
  Time start_ = 0;
  /// Whether there is an outbox that a message leaves only with its confirm.
  bool awaits_confirms_;
  std::uint64_t accepted_ = 0;
  std::uint64_t in_hand_ = 0;
  const Socket* latest_socket_ = nullptr;
  Ring<PublishingChannel*> hungry_;
  Ring<Ticket> waiting_;
  std::vector<std::unique_ptr<PublishingChannel>> channels_;
  /// The messages in the outbox that wait for the next resend, and how often each has been resent.
  std::vector<Ticket> kept_;
  std::unordered_map<Ticket, std::uint32_t> resends_;
  Deadline sweep_timer_;
  Deadline age_timer_;
};

}  // namespace brokersim
