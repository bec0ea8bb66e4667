#pragma once

#include <cstdint>
#include <string>

#include "core/amqp/message.hpp"
#include "core/amqp/value.hpp"

/// What a client can send on a channel.
namespace brokersim::core::method {

struct ExchangeDeclare {
  std::string exchange;
  std::string type = "direct";
  bool passive = false;
  bool durable = false;
  bool auto_delete = false;
  bool internal = false;
  bool no_wait = false;
  Table arguments;
};

struct ExchangeDelete {
  std::string exchange;
  bool if_unused = false;
  bool no_wait = false;
};

struct QueueDeclare {
  std::string queue;
  bool passive = false;
  bool durable = false;
  bool exclusive = false;
  bool auto_delete = false;
  bool no_wait = false;
  Table arguments;
};

struct QueuePurge {
  std::string queue;
  bool no_wait = false;
};

struct QueueDelete {
  std::string queue;
  bool if_unused = false;
  bool if_empty = false;
  bool no_wait = false;
};

/// queue.bind, queue.unbind, exchange.bind and exchange.unbind.
struct Bind {
  std::string source;
  std::string destination;
  bool to_exchange = false;
  std::string routing_key;
  Table arguments;
  bool unbind = false;
  bool no_wait = false;
};

struct Qos {
  std::uint32_t prefetch_size = 0;
  std::uint16_t prefetch_count = 0;
  bool global = false;
};

struct Publish {
  Message message{};
  bool mandatory = false;
  bool immediate = false;
};

struct Consume {
  std::string queue;
  std::string consumer_tag;
  bool no_ack = false;
  bool exclusive = false;
  bool no_wait = false;
  Table arguments;
};

struct Cancel {
  std::string consumer_tag;
  bool no_wait = false;
};

struct Get {
  std::string queue;
  bool no_ack = false;
};

enum class Outcome : std::uint8_t { ack, requeue, discard };

/// basic.ack, basic.nack and basic.reject.
struct Settle {
  std::uint64_t delivery_tag = 0;
  Outcome outcome = Outcome::ack;
  bool multiple = false;
  /// basic.reject, not basic.nack. From 4.3 on only a reject counts as a failed delivery.
  bool is_reject = false;
};

struct Recover {
  bool requeue = false;
};

struct ConfirmSelect {
  bool no_wait = false;
};

struct TxSelect {};
struct TxCommit {};
struct TxRollback {};
struct ChannelClose {};

}  // namespace brokersim::core::method
