#pragma once

#include <map>
#include <memory>

#include "core/support/sequence_map.hpp"
#include "sim/clients/client.hpp"
#include "sim/clients/workload.hpp"
#include "sim/engine/deadline.hpp"
#include "sim/ledger/histogram.hpp"

namespace brokersim {

/// Produces messages, sends them, and sends again what failed. A subclass decides when it may send and what a
/// confirm, a nack or a timeout means.
class Publisher : public Client {
 public:
  struct Statistics {
    std::uint64_t attempts = 0;
    std::uint64_t confirmed = 0;
    std::uint64_t nacked = 0;
    std::uint64_t returned = 0;
    std::uint64_t timed_out = 0;
    std::uint64_t gave_up = 0;
    Time first_sent_at = never;
    Time last_sent_at = 0;
    Time last_confirmed_at = 0;
    Histogram confirm_latency;
    Histogram wait;
  };

  static std::unique_ptr<Publisher> create(BrokerNode& node, const PublisherSpec& spec, std::uint32_t index);

  [[nodiscard]] const PublisherSpec& spec() const { return spec_; }
  [[nodiscard]] const Statistics& statistics() const { return statistics_; }
  [[nodiscard]] std::uint64_t produced() const { return workload_.produced(); }
  /// Whether it has produced all that it should, and no longer answers for any of it.
  [[nodiscard]] bool is_done() const { return is_exhausted() && in_hand_ == 0; }

  void add_exposure(Exposure& exposure) const override;
  /// The messages that it has yet to send, or may send again.
  virtual void for_each_in_hand(const std::function<void(Ticket)>& visit) const;

 protected:
  struct Attempt {
    Ticket ticket;
    bool was_returned;
    Time sent_at;
  };

  Publisher(BrokerNode& node, const PublisherSpec& spec, std::uint32_t index);

  [[nodiscard]] virtual bool may_send(bool is_resend) const = 0;
  virtual void on_sent(Ticket ticket) = 0;
  /// It has sent all that it can for now.
  virtual void on_pause() = 0;
  /// An attempt that was outstanding has its answer.
  virtual void on_answer(const Attempt& attempt, bool is_ack) = 0;
  virtual void on_commit() {}
  virtual void on_timeout() = 0;

  void on_connected() override;
  void pump();
  void expect_answer(Ticket ticket) { outstanding_.append(sequence_, {ticket, false, now()}); }
  /// Notes an ack or a commit. False if the message came back, and so counts as failed.
  bool accept(const Attempt& attempt);
  /// Each ends its answering for the message, unless there is to be another attempt.
  void finish(Ticket ticket);
  void retry_or_give_up(Ticket ticket, Time wait);
  [[nodiscard]] Time backoff_for(Ticket ticket);
  void note_timeout(Ticket ticket);
  /// `never` without a timeout.
  [[nodiscard]] Time timeout_after(Time start, std::uint64_t sequence) const;

  [[nodiscard]] std::size_t retrying() const { return backing_off_.size() + resend_.size(); }
  [[nodiscard]] bool is_backing_off() const { return !backing_off_.empty(); }
  /// Nothing is waiting to be sent, and nothing new will come.
  [[nodiscard]] bool has_sent_all() const { return is_exhausted() && waiting_.empty() && retrying() == 0; }

  const PublisherSpec& spec_;
  SequenceMap<Attempt> outstanding_;
  /// Of the latest publish on this channel.
  std::uint64_t sequence_ = 0;
  Deadline timeout_;

 private:
  void on_reply(const Reply& reply) override;
  void on_undelivered(const Reply& reply) override { ledger_.release(reply.message.ticket); }
  void on_room() override { pump(); }
  void on_return(const Reply& reply);
  void on_confirm(const Reply& reply);
  void on_due();
  void on_backoff_over();
  void ring_timeout();
  Ticket produce();
  void transmit(Ticket ticket);
  [[nodiscard]] bool is_exhausted() const {
    return !workload_.wants_more_at(workload_.is_paced() ? workload_.next_due() : now());
  }

  Workload workload_;
  Ring<Ticket> waiting_;
  Ring<Ticket> resend_;
  std::multimap<Time, Ticket> backing_off_;
  std::uint64_t in_hand_ = 0;
  Timer due_timer_;
  Deadline backoff_timer_;
  Statistics statistics_;
};

}  // namespace brokersim
