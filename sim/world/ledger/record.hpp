#pragma once

#include <algorithm>
#include <cstdint>

#include "core/support/time.hpp"
#include "sim/world/ledger/debt.hpp"

namespace brokersim {

/// The slot of a message's record, for as long as anything holds it.
using Ticket = std::uint32_t;

/// All that the ledger knows of one message, in one cache line.
struct alignas(64) Record {
  std::uint64_t number = 0;
  Time produced_at = 0;
  Time last_loss_at = 0;
  /// Holds belong to the publisher, frames on the wire, copies in the broker and deliveries at a consumer.
  std::uint32_t holds = 0;
  /// The attempts since an outbox last resent the message.
  std::uint32_t attempts = 0;
  /// An index into the ledger's kinds, which gives the message's publisher and class.
  std::uint32_t kind = 0;
  /// What took the latest attempt that reached no queue.
  Cause unrouted_cause = Cause::none;
  /// The census sets this if the message may yet be sent to its queues again.
  Whereabouts resend;
  bool is_confirmed : 1 = false;
  bool was_given_up : 1 = false;
  bool was_enqueued : 1 = false;
  bool was_dead_lettered : 1 = false;
  bool was_sent : 1 = false;
  bool has_trigger : 1 = false;
  /// A handler call for this message depended on chance, so its retry loop may yet end.
  bool met_chance : 1 = false;
  /// An outbox resends the message without end, and it is unroutable each time.
  bool is_bouncing : 1 = false;
  Debts debts;

  [[nodiscard]] bool is_looping() const {
    return is_bouncing || std::any_of(debts.begin(), debts.end(), [](const Debt& debt) { return debt.is_looping; });
  }
};
static_assert(sizeof(Record) == 64);

}  // namespace brokersim
