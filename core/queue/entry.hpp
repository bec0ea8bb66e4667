#pragma once

#include <cstdint>

#include "core/amqp/message.hpp"
#include "core/support/time.hpp"

namespace brokersim::core {

class Channel;
struct Consumer;

/// A message in a queue.
struct Entry {
  Message message;
  /// The message's place in the order of arrival.
  std::uint64_t sequence;
  Time expiry;
  /// How often the message came back from a consumer.
  std::uint32_t returns;
  /// Counts rejections and lost consumers, here and in earlier queues. Before 4.3, a requeue does not count.
  std::uint32_t failures;
};

/// An entry that was delivered and is not settled.
struct Checkout {
  Entry entry;
  Channel* channel;
  /// The consumer is null for a basic.get.
  Consumer* consumer;
  /// The delivery tag of a get.
  std::uint64_t get_tag;
};

/// What a queue hands to a channel.
struct Delivery {
  Message message;
  /// The queue's number for the delivery; 0 if no acknowledgement is due.
  std::uint64_t number;
  bool redelivered;
  std::uint32_t delivery_count;
  std::uint32_t acquired_count = 0;
};

}  // namespace brokersim::core
