#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/support/pinned.hpp"
#include "core/support/time.hpp"
#include "sim/world/ledger/record.hpp"

namespace brokersim {

enum class Event : std::uint8_t {
  produced,
  sent,
  owed,
  routed,
  forwarded,
  enqueued,
  confirmed,
  nacked,
  returned,
  timed_out,
  gave_up,
  kept_in_outbox,
  delivered,
  deduplicated,
  processed,
  processed_onward,
  handler_failed,
  failed_after_effect,
  held,
  republished,
  requeued,
  dead_lettered,
  acked,
  handed_on,
  unmodelled,
  dropped,
  restored,
  pending,
  lost,
  failed,
};

inline constexpr std::array<std::string_view, static_cast<std::size_t>(Event::failed) + 1> event_names{
    "produced",   "sent",         "owed",      "routed",           "forwarded",      "enqueued",
    "confirmed",  "nacked",       "returned",  "timed_out",        "gave_up",        "kept_in_outbox",
    "delivered",  "deduplicated", "processed", "processed_onward", "handler_failed", "failed_after_effect",
    "held",       "republished",  "requeued",  "dead_lettered",    "acked",          "handed_on",
    "unmodelled", "dropped",      "restored",  "pending",          "lost",           "failed"};

/// One thing that happened to one message. Names are indexes into TraceNames, or -1.
struct TraceRow {
  Time time;
  std::uint64_t number;
  std::int32_t publisher;
  std::int32_t message_class;
  std::int32_t queue;
  std::int16_t consumer;
  Event event;
  Cause cause;
};

struct TraceNames {
  std::vector<std::string> publishers;
  std::vector<std::string> classes;
  std::vector<std::string> queues;
  std::vector<std::string> consumers;
};

/// How one debt ended.
struct DebtFate {
  Debt debt;
  Fate fate{};
  Whereabouts whereabouts;
  Cause cause{};
  std::string trigger;
  /// Other debts have taken this debt over, so `fate` means nothing.
  bool is_handed_on = false;
};

class TraceSink : Pinned {
 public:
  virtual ~TraceSink() = default;

  /// Called before any row is written.
  virtual void begin(const TraceNames& names) = 0;
  /// Adds a queue that `begin` did not name. The queue gets the next index.
  virtual void add_queue(const std::string& /*name*/) {}
  virtual void write(const TraceRow& row) = 0;

  // Reports that the message was struck by something that it did not cause. Here and in the functions below, `row` has
  // only the time and the message.
  virtual void blame(const TraceRow& /*row*/, const std::string& /*trigger*/) {}
  /// The message's next row counts as a duplicate.
  virtual void repeat(const TraceRow& /*row*/, Repeat /*why*/) {}
  /// Whether `close_message` is to be called for this message.
  [[nodiscard]] virtual bool wants_verdict(const TraceRow& /*row*/) const { return false; }
  /// Called after the message's last row. The message's fate is that of `worst`.
  virtual void close_message(const TraceRow& /*row*/, const Record& /*record*/, const DebtFate& /*worst*/,
                             const std::vector<DebtFate>& /*debts*/) {}
};

}  // namespace brokersim
