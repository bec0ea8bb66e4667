#pragma once

#include <cstdint>

#include "core/amqp/content.hpp"
#include "core/amqp/frame.hpp"
#include "core/support/pinned.hpp"
#include "core/support/time.hpp"

namespace brokersim::core {

class BrokerTimer;
class Queue;
struct Route;

/// How a copy of a message left a queue, or why it did not get in.
enum class Exit : std::uint8_t {
  acknowledged,
  /// Sent to a consumer or a get that does not acknowledge.
  sent_without_ack,
  /// Sent to a get that does not acknowledge, and whose channel closed before the queue handled the get.
  sent_to_nobody,
  /// Other queues have the message now, and a `forwarded` observation named each of them.
  handed_on,
  /// Like `handed_on`, but the queue that the copy left is one of the targets.
  handed_back,
  /// A dead letter that was kept until its targets had confirmed it.
  released,
  unmodelled,
  refused,
  /// The queue's node is down or out of reach.
  queue_down,
  rejected,
  expired,
  overflowed,
  delivery_limit,
  dead_letter_exchange_missing,
  dead_letter_unroutable,
  dead_letter_cycle,
  unroutable_after_delay,
  purged,
  queue_deleted,
  queue_not_durable,
  not_persistent,
  not_written,
  /// Its channel closed before a quorum queue had taken it, so nobody was left to send it again.
  died_with_channel,
};

/// Something that happened to a message. A copy is in the broker from `published` or `forwarded` until `left`.
struct Observation {
  enum class Kind : std::uint8_t {
    /// A copy is on its way to each queue of `route`, which may have none.
    published,
    /// A publish was never routed, because its channel failed or its transaction was not committed. `exit` is `refused`
    /// if the publish itself caused the error.
    abandoned,
    /// `queue` is about to send `message` along `route` as `letter`, dead-lettered or after a delay.
    rerouted,
    /// A copy is on its way to `queue` from another queue.
    forwarded,
    enqueued,
    requeued,
    /// `queue` sends the message to its dead-letter exchange.
    dead_lettered,
    left,
    /// The message may turn up again after its copy has left: its removal is not on disk yet, so that a crash would
    /// bring it back, or a delivery of it waits to cross a partition.
    shadowed,
    /// A shadowed message can no longer turn up.
    forgotten,
    /// A crash has brought a shadowed copy back.
    restored,
  };

  Kind kind{};
  Exit exit{};
  /// Only a `dead_lettered` observation has a reason.
  DeathReason reason{};
  Message message{};
  const Queue* queue = nullptr;
  const Route* route = nullptr;
  const Content* letter = nullptr;
  /// The queue that sent this copy, if that queue keeps its own copy until `queue` confirms.
  const Queue* guard = nullptr;
};

/// How far a queue's record on disk goes. Both counts only grow.
struct Position {
  /// The count of a classic queue's messages, or of a quorum queue's commands.
  std::uint64_t entries = 0;
  std::uint64_t removals = 0;

  bool operator==(const Position&) const = default;
};

/// The number that the host gave a connection or channel when it opened it.
using Label = std::uint32_t;

/// The world around the broker, which has no clock, I/O or randomness of its own. The broker calls the host in the
/// middle of its work, so answers must come later, never from within the call.
class Host : Pinned {
 public:
  virtual ~Host() = default;

  /// `channel` means nothing on frames of the connection itself.
  virtual void send(Label connection, Label channel, const Frame& frame) = 0;
  /// The timer's due time or urgency changed. Answer with Broker::ring.
  virtual void schedule(BrokerTimer& timer) = 0;
  /// Write the queue's record up to `position`. Answer with Broker::written, and with Broker::secured once the write is
  /// safe. `has_message` is false if only bookkeeping is new, such as an acknowledgement.
  virtual void write(Queue& queue, Position position, bool has_message) = 0;
  /// A channel that was throttled can take publishes again.
  virtual void unthrottle(Label connection) = 0;
  /// How many publishes have reached the channel's process and wait for their turn.
  [[nodiscard]] virtual std::uint32_t unread_publishes(Label /*connection*/, Label /*channel*/) const { return 0; }
  virtual void observe(const Observation& observation) = 0;
};

}  // namespace brokersim::core
