#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "core/partition.hpp"
#include "core/queue/queue.hpp"
#include "core/support/ring.hpp"
#include "sim/engine/engine.hpp"
#include "sim/scenario/broker_spec.hpp"

namespace brokersim {

/// The memory and the disk space that messages take on each node, by rules that were measured on RabbitMQ 4.2.5.
class Footprint : Pinned {
 public:
  /// In bytes.
  struct Use {
    double memory = 0;
    double disk = 0;
  };

  using Uses = std::array<Use, core::most_nodes>;

  Footprint(const Engine& engine, const BrokerSpec& spec);

  [[gnu::noinline]] void observe(const core::Observation& observation);
  /// Counts copies that come to the queue, or that leave it if the number is negative.
  void hold(const core::Queue& queue, double copies, double size);
  /// A memory alarm rolls the node's write-ahead log over, unless another did so a short while ago.
  void on_memory_alarm(core::NodeId node);
  /// A node that starts moves its write-ahead log to segment files.
  void on_started(core::NodeId node);

  [[nodiscard]] Uses uses() const;
  /// Whether the node's use will fall although no message moves.
  [[nodiscard]] bool is_flushing(core::NodeId node) const { return engine_.now() < logs_.at(node).flushed_at; }
  /// Like `uses`, and the result counts towards the peaks.
  Uses measure();
  /// The most that was measured, or that is in use now.
  [[nodiscard]] Uses peaks() const;

 private:
  struct Amount {
    void add(double copies, double size) {
      messages += copies;
      bytes += copies * size;
    }

    double messages = 0;
    /// Of the bodies.
    double bytes = 0;
  };

  /// A quorum queue can drop its log only up to the oldest message that it still has.
  struct Tail {
    void append(const core::Message& message);
    void remove(const core::Message& message);

    Amount amount;
    Ring<core::Message> messages;
    /// By ticket, how many of those messages have left the queue.
    std::unordered_map<std::uint32_t, std::uint32_t> gone;
  };

  struct Holding {
    /// Null unless the holding is in `in_use_`.
    const core::Queue* queue = nullptr;
    Amount held;
    Tail tail;
    /// What the queue has written to each node's current write-ahead log.
    std::array<Amount, core::most_nodes> logged{};

    /// The messages whose bodies a quorum queue still stores.
    [[nodiscard]] const Amount& stored() const { return tail.amount.messages > held.messages ? tail.amount : held; }
    /// The newest of them, which are in that log and so in memory.
    [[nodiscard]] Amount resident(core::NodeId node) const;
  };

  struct Log {
    Amount written;
    /// What the previous log takes until its messages are in segment files.
    Use flush;
    Time flushed_at = 0;
    Time may_be_forced_at = 0;
  };

  void write(const core::Queue& queue, const core::Message& message);
  void roll_over(core::NodeId node);

  const Engine& engine_;
  const ResourceSpec& spec_;
  core::NodeId nodes_;
  /// By the id of the queue.
  std::vector<Holding> holdings_;
  /// The ids of the queues that ever had a message, so that idle ones cost nothing.
  std::vector<std::uint32_t> in_use_;
  std::array<Log, core::most_nodes> logs_{};
  Uses peaks_{};
};

}  // namespace brokersim
