#pragma once

#include <map>
#include <vector>

#include "core/support/sequence_map.hpp"
#include "sim/world/clients/client_channel.hpp"

namespace brokersim {

class Publisher;
class PublisherInstance;

/// Sends messages, and sends again what failed. A subclass decides when it may send and what a confirm, a nack or a
/// timeout means.
class PublishingChannel : public ClientChannel {
 public:
  /// Sends all the messages that the channel may send now.
  [[gnu::noinline, gnu::flatten]] void pump();
  /// Called when the process has died. Moves every message that the channel still has into `tickets`.
  virtual void surrender(std::vector<Ticket>& tickets);

  [[nodiscard]] std::size_t unconfirmed() const { return outstanding_.size(); }
  /// How many messages are sent, and not yet routed or not yet confirmed.
  [[nodiscard]] std::size_t in_flight() const;
  /// Visits the messages that the channel may send again.
  virtual void for_each_in_hand(const std::function<void(Ticket)>& visit) const;

  /// Whether the channel is on its instance's list of channels that have room for a message.
  bool is_hungry = false;

 protected:
  struct Attempt {
    Ticket ticket;
    bool was_returned;
    Time sent_at;
  };

  explicit PublishingChannel(PublisherInstance& instance);

  [[nodiscard]] virtual bool may_send(bool is_resend) const = 0;
  virtual void on_sent(Ticket ticket) = 0;
  /// Called when the channel has sent all that it can for now.
  virtual void on_idle() = 0;
  /// Called when an outstanding attempt is acked or nacked.
  virtual void on_answer(const Attempt& attempt, bool is_ack) = 0;
  virtual void on_commit() {}
  virtual void on_timeout() = 0;

  void expect_answer(Ticket ticket) { outstanding_.append(sequence_, {ticket, false, now()}); }
  /// Notes an ack or a commit. False if the message was returned, and so counts as failed.
  bool accept(const Attempt& attempt);
  /// `finish` and `react` end the channel's responsibility for the message, unless `react` plans another attempt.
  void finish(Ticket ticket);
  [[gnu::noinline]] void react(Reaction reaction, Ticket ticket, Time wait);
  [[nodiscard, gnu::noinline]] Time backoff_for(Ticket ticket);
  void note_timeout(Ticket ticket);
  /// Gives `never` if there is no timeout.
  [[nodiscard]] Time timeout_after(Time start, std::uint64_t sequence) const;

  [[nodiscard]] std::size_t retrying() const { return backing_off_.size() + resend_.size(); }
  [[nodiscard]] bool is_backing_off() const { return !backing_off_.empty(); }
  /// Whether nothing is waiting to be sent, and nothing new will come.
  [[nodiscard]] bool has_sent_all() const;

  const PublisherSpec& spec_;
  SequenceMap<Attempt> outstanding_;
  /// The sequence number of the latest publish on this channel.
  std::uint64_t sequence_ = 0;
  Deadline timeout_;

 private:
  void set_up(Socket& socket, core::Label channel) override;
  void carry_out(Socket& socket, const Request& request) override;
  [[nodiscard]] std::vector<Errand> errands(const Request& request) const override;
  void on_ready() override;
  void on_reply(const Reply& reply) override;
  void on_undelivered(const Reply& reply) override { ledger_.release(reply.message.ticket); }
  void on_room() override { pump(); }
  void on_return(const Reply& reply);
  [[gnu::flatten]] void on_confirm(const Reply& reply);
  void on_backoff_over();
  void ring_timeout();
  void attempt(Ticket ticket);
  /// Gives the next message once its declarations are answered. Until then the message waits at the front of `resend_`.
  [[gnu::noinline]] std::optional<Ticket> take_declared();

  PublisherInstance& instance_;
  Publisher& publisher_;
  Ring<Ticket> resend_;
  /// How many declarations for the next publish have been answered, and whether another is on its way.
  std::size_t declared_ = 0;
  bool is_declaring_ = false;
  std::multimap<Time, Ticket> backing_off_;
  Deadline backoff_timer_;
};

}  // namespace brokersim
