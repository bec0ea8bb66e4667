#pragma once

#include <cstdint>
#include <vector>

#include "core/broker_config.hpp"
#include "core/host.hpp"
#include "core/queue/command.hpp"
#include "core/support/mailbox.hpp"

namespace brokersim::core {

/// What the parts of one broker share.
///
/// RabbitMQ's channels and queues are processes that send each other messages. Here every command to a queue waits in
/// one mailbox, so no queue is entered twice and each finishes its work before its dead letters arrive anywhere.
struct Runtime {
  struct Letter {
    Queue* queue;
    Command command;
  };

  Runtime(Host& outside, const BrokerConfig& settings) : host(outside), limits(settings) {}

  [[gnu::always_inline]] void post(NodeId from, Queue& queue, Command command) {
    command.from = from;
    mailbox.push({&queue, command});
  }

  Host& host;
  BrokerConfig limits;
  Partition partition;
  /// Whether the partition separates any nodes.
  bool is_divided = false;
  Time now = 0;
  bool is_starting = false;
  Mailbox<Letter> mailbox;
  /// Channels with confirms to send once the mailbox is empty, so that one frame can cover many.
  std::vector<Channel*> confirming;
  std::uint32_t timer_count = 0;
  /// The ids of timers that are gone, to be used again.
  std::vector<std::uint32_t> spare_timer_ids;
  std::uint64_t channel_count = 0;
  std::uint32_t queue_count = 0;
  std::uint32_t generated_names = 0;
};

}  // namespace brokersim::core
