#pragma once

#include <array>
#include <cassert>
#include <memory>
#include <unordered_map>
#include <vector>

#include "sim/engine/engine.hpp"
#include "sim/scenario/publisher_spec.hpp"
#include "sim/world/ledger/memory_watch.hpp"
#include "sim/world/ledger/processing_order.hpp"
#include "sim/world/ledger/reckoning.hpp"
#include "sim/world/ledger/timeline.hpp"
#include "sim/world/ledger/totals.hpp"
#include "sim/world/ledger/trace.hpp"

namespace brokersim {

/// Follows every message from its production to its fate. docs/reference/fates.md has the rules.
///
/// Whoever has a copy of a message, or may send one, holds its ticket. When the last hold is released the fate is
/// decided and the record is used again, so memory follows the backlog and not the length of the run.
class Ledger : Pinned {
 public:
  /// A class of one publisher's messages.
  struct Kind {
    std::uint32_t publisher;
    std::int32_t class_name;
    const MessageClass* message;
    /// False for the traffic of a client library's own housekeeping, which has no fate.
    bool is_counted = true;
    /// The messages were queued before the run, and so are older than all others.
    bool is_backlog = false;
  };

  /// How many of a publisher's messages have entered a queue, and when the latest first did.
  struct Arrivals {
    std::uint64_t count = 0;
    Time last = 0;
  };

  /// `names` must have the names of the publishers and consumers.
  explicit Ledger(const Engine& engine, TraceNames names = {}, TraceSink* trace = nullptr);

  [[nodiscard]] Time now() const { return engine_.now(); }
  [[nodiscard]] const TraceNames& names() const { return names_; }
  [[nodiscard]] const Totals& totals() const { return totals_; }
  [[nodiscard]] const Timeline& timeline() const { return timeline_; }
  [[nodiscard]] Timeline& timeline() { return timeline_; }
  [[nodiscard]] const Kind& kind(std::uint32_t index) const { return kinds_[index]; }
  [[nodiscard]] const std::string& class_of(std::uint32_t kind) const {
    return names_.classes[static_cast<std::size_t>(kinds_[kind].class_name)];
  }
  [[nodiscard]] std::size_t kind_count() const { return kinds_.size(); }
  [[nodiscard]] const Arrivals& arrivals(std::uint32_t publisher) const { return arrivals_[publisher]; }
  [[nodiscard]] std::string name_of(std::uint32_t kind, std::uint64_t number) const;
  std::string name_of(Ticket ticket) { return name_of((*this)[ticket].kind, (*this)[ticket].number); }
  Account open_account(std::string queue);
  /// Call this once the clients exist, and before anything is produced.
  void begin_trace();
  /// The class must outlive the ledger.
  std::uint32_t add_kind(std::uint32_t publisher, const MessageClass& message, bool is_backlog = false);
  /// Takes a message that has just been produced out of the totals. All messages of its kind must be taken out.
  void discount(Ticket ticket);
  /// From now on the ledger only counts holds, so that a ticket says whether anything still has its message.
  void decide_no_fates() { decides_fates_ = false; }
  [[nodiscard]] bool decides_fates() const { return decides_fates_; }
  [[nodiscard]] bool is_held(Ticket ticket) { return (*this)[ticket].holds > 0; }

  /// Throws std::bad_alloc before memory runs out, while the run can still report why.
  void check_memory() { memory_watch_.check(); }

  Record& operator[](Ticket ticket) { return (*chunks_[ticket / chunk_size])[ticket % chunk_size]; }
  /// Opens the debt if need be.
  Debt& debt(Ticket ticket, Leg leg) { return (*this)[ticket].debts[leg]; }
  Paths& paths() { return paths_; }
  /// The copy must be in this queue, on its way there, or with one of its consumers.
  [[nodiscard]] Leg leg_of(const core::Message& copy, Account account) const {
    return paths_.leg_of(*copy.content, account);
  }

  void prefetch(Ticket ticket) { __builtin_prefetch(&(*this)[ticket]); }
  void hold(Ticket ticket) {
    assert(is_held(ticket));
    ++(*this)[ticket].holds;
  }
  void release(Ticket ticket) {
    assert(is_held(ticket));
    if (--(*this)[ticket].holds == 0) {
      retire(ticket);
    }
  }

  /// Adds a row to the trace, and nothing else.
  void note(Event event, Ticket ticket, Account account = unrouted, int consumer = -1, Cause cause = Cause::none) {
    if (trace_ != nullptr) {
      write_row(event, (*this)[ticket], account, consumer, cause);
    }
  }

  // The publisher's side. The publisher holds the ticket that `produce` returns; `send` adds a hold for the attempt.
  Ticket produce(std::uint32_t kind, std::uint64_t number);
  void send(Ticket ticket);
  void confirm(Ticket ticket);
  /// For a message that had its confirm before the run.
  void count_as_confirmed(Ticket ticket) {
    (*this)[ticket].is_confirmed = true;
    ++totals_.confirmed;
  }
  void give_up(Ticket ticket);
  /// Records that the publisher would have sent the message, or sent it again, and now never will.
  void forget(Ticket ticket, Cause cause);
  /// Records that an attempt ended before it reached any queue, and releases the attempt's hold.
  [[gnu::noinline]] void drop_attempt(Ticket ticket, Cause cause);
  /// Records that the message should reach this queue, though this attempt does not.
  [[gnu::noinline]] void owe(Ticket ticket, Leg leg, Cause cause);
  /// Like `owe`, for a queue in `must_reach`. Any path to the queue pays this debt.
  void promise(Ticket ticket, Account account, bool is_indirect);
  /// Records that an alternate exchange caught the message in place of this queue.
  void excuse(Ticket ticket, Leg leg);

  // The broker's side. `route` and `forward` add a hold for the copy, and `leave` releases it.
  void route(Ticket ticket, Leg leg);
  void forward(Ticket ticket, Leg leg, bool is_guarded, Repeat how = Repeat::dead_lettered);
  void requeue(Ticket ticket, Leg leg);
  void acknowledge(Ticket ticket, Leg leg);
  void enqueue(Ticket ticket, Leg leg, bool is_guarded);
  void dead_letter(Ticket ticket, Account account, Cause reason);
  void restore(Ticket ticket, Leg leg);
  void leave(Ticket ticket);
  void hand_on(Ticket ticket, Leg leg);
  void take(Ticket ticket, HopId hop) { (*this)[ticket].debts.add(hop); }
  /// Records that a shovel sends a copy to this leg, which the publisher may not have reached.
  [[gnu::noinline]] void move_in(Ticket ticket, Leg leg);
  void leave_model(Ticket ticket, Leg leg);
  /// Until `until`, the run does not show what RabbitMQ would do with this queue, so its losses count as unmodelled.
  void lose_sight_of(Account account, Time until) { out_of_sight_[account] = std::max(out_of_sight_[account], until); }
  /// Records that a copy was destroyed, in the broker or in a consumer. No hold is released.
  [[gnu::noinline]] void drop(Ticket ticket, Leg leg, Cause cause, int consumer = -1);

  // The consumer's side. `succeed` returns whether this was the debt's first success.
  bool succeed(Ticket ticket, Leg leg, int consumer, bool goes_onward);
  /// Counts a message as finished of which only the acknowledgement was seen.
  void take_on_trust(Ticket ticket, Leg leg);
  /// A consumer recognised a message that it had finished.
  void skip(Ticket ticket, Leg leg, int consumer);
  /// Records that a handler publishes the message onward, and adds a hold. The debt stays with the handler's queue
  /// until that publish is routed.
  void send_onward(Ticket ticket, Leg leg, int consumer);
  /// Records the trigger to report if the message is lost through what has just happened to its channel or batch.
  [[gnu::noinline]] void blame(Ticket ticket, const std::shared_ptr<const std::string>& trigger);
  void fail(Ticket ticket, Leg leg, int consumer, bool had_effect);

  // The census at the end of a run counts every copy that is left, and then calls `close`. `is_unprocessed` is false if
  // a handler may have finished the copy already.
  void count_copy(Ticket ticket, Leg leg, Whereabouts whereabouts, bool is_unprocessed);
  void count_resend(Ticket ticket, Whereabouts whereabouts);
  void count_loop(Ticket ticket);
  void close();

 private:
  static constexpr std::size_t chunk_size = 256;

  using Finding = Reckoning::Finding;

  [[gnu::noinline]] void grow();
  [[gnu::noinline]] void retire(Ticket ticket);
  [[gnu::noinline]] void decide_fate(Ticket ticket);
  void count_casualty(Ticket ticket, const Finding& finding);
  Totals::Victims& count_victim(const Record& record, const Finding& finding);
  void count_overshadowed(const Record& record, const Finding& finding, const Finding& worst);
  void count_pending(const Record& record, const Finding& finding);
  void add_effect(Ticket ticket, Debt& debt);
  [[nodiscard]] DebtFate fate_of(Ticket ticket, const Record& record, const Finding& finding) const;
  void take_over(Ticket ticket, Leg leg, Repeat how);
  [[nodiscard]] bool is_out_of_sight(Account account) const;
  [[nodiscard]] TraceRow row_about(const Record& record) const;
  [[gnu::noinline]] void write_row(Event event, const Record& record, Account account, int consumer, Cause cause);

  const Engine& engine_;
  TraceNames names_;
  TraceSink* trace_;
  bool has_begun_trace_ = false;
  bool decides_fates_ = true;
  std::vector<Kind> kinds_;
  Paths paths_;
  Reckoning reckoning_{paths_};
  std::map<Account, Time> out_of_sight_;
  std::vector<std::unique_ptr<std::array<Record, chunk_size>>> chunks_;
  std::vector<Ticket> free_;
  /// By account.
  std::vector<ProcessingOrder> orders_;
  std::vector<Arrivals> arrivals_;
  std::unordered_map<Ticket, std::shared_ptr<const std::string>> triggers_;
  MemoryWatch memory_watch_;
  Totals totals_;
  Timeline timeline_;
};

}  // namespace brokersim
