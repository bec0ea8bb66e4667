#pragma once

#include <cstdint>

#include "core/amqp/message.hpp"
#include "core/amqp/methods.hpp"
#include "core/partition.hpp"
#include "core/support/pinned.hpp"

namespace brokersim::core {

class Channel;
class Queue;
struct Consumer;

/// Whoever publishes to a queue and may want to hear the result: a channel, or a quorum queue's dead-letter worker.
class Sender : Pinned {
 public:
  virtual ~Sender() = default;

  virtual void confirmed(std::uint64_t sequence, Queue& queue) = 0;
  virtual void refused(std::uint64_t sequence, Queue& queue) = 0;
  /// Called when a quorum queue has too many of this sender's commands outstanding, and again when that ends.
  virtual void throttle(bool /*on*/) {}
  /// The publishes that the sender has been given and has not yet looked at. News from a queue waits behind them.
  [[nodiscard]] virtual std::uint32_t unread_publishes() const { return 0; }
  /// The queue that a dead-letter worker works for.
  [[nodiscard]] virtual const Queue* source() const { return nullptr; }
};

/// All traffic to a queue.
struct Command {
  enum class Kind : std::uint8_t {
    enqueue,
    settle,
    subscribe,
    cancel,
    get,
    purge,
    /// A delivery has reached the consumer timeout, and the queue takes it back.
    time_out,
    channel_down,
    /// The node `from` has started again, so its old channels are known to be gone.
    node_up,
    /// A channel that could not take deliveries can take them again.
    resume,
    /// The policy changed.
    reconfigure,
  };

  Kind kind{};
  method::Outcome outcome{};
  /// settle: the client used basic.reject.
  bool is_reject = false;
  /// settle, time_out: the next command belongs to the same batch of deliveries.
  bool more = false;
  /// enqueue: the sender is a dead-letter worker.
  bool guarded = false;
  /// get, settle: the client does not acknowledge. purge: no answer is wanted. channel_down: the channel's node is out
  /// of reach, and the channel may still be open. enqueue: the channel gave up registering with the queue.
  bool silent = false;
  /// enqueue: the channel is cut off from the queue, and has yet to ask another node for its number of delegates.
  bool awaits_delegates = false;
  NodeId from = 0;
  /// enqueue: the sequence number to confirm, or 0. settle: the queue's number for the delivery. get: its delivery tag.
  std::uint64_t number = 0;
  Message message{};
  /// The channel or dead-letter worker that sent the command; null for a dead letter that is sent at most once.
  Sender* sender = nullptr;
  Consumer* consumer = nullptr;

  /// See Observation::guard.
  [[nodiscard]] const Queue* guard() const { return guarded ? sender->source() : nullptr; }
};

}  // namespace brokersim::core
