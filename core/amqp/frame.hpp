#pragma once

#include <cstdint>
#include <string_view>

#include "core/amqp/error.hpp"
#include "core/amqp/message.hpp"

namespace brokersim::core {

class Queue;

/// What the broker sends to a client. Fields that a method lacks are zero.
struct Frame {
  enum class Method : std::uint8_t {
    deliver,
    ack,
    nack,
    basic_return,
    get_ok,
    get_empty,
    consume_ok,
    cancel,
    cancel_ok,
    qos_ok,
    recover_ok,
    confirm_select_ok,
    tx_select_ok,
    tx_commit_ok,
    tx_rollback_ok,
    exchange_declare_ok,
    exchange_delete_ok,
    exchange_bind_ok,
    exchange_unbind_ok,
    queue_declare_ok,
    queue_bind_ok,
    queue_unbind_ok,
    queue_purge_ok,
    queue_delete_ok,
    channel_close,
    channel_close_ok,
    connection_close,
    connection_close_ok,
  };

  Method method{};
  bool multiple = false;
  bool redelivered = false;
  /// The delivery needs no acknowledgement.
  bool no_ack = false;
  ReplyCode reply_code = ReplyCode::none;
  /// The values of x-delivery-count and x-acquired-count; 0 when the header is absent.
  std::uint32_t delivery_count = 0;
  std::uint32_t acquired_count = 0;
  /// A delivery tag or a publish's sequence number. A basic.return carries the sequence number too, in place of the
  /// message id by which real clients match it.
  std::uint64_t tag = 0;
  std::uint64_t message_count = 0;
  std::uint32_t consumer_count = 0;
  Message message{};
  /// Where a delivery comes from.
  const Queue* queue = nullptr;
  /// The consumer tag, queue name or reply text. Valid only while the frame is being sent.
  std::string_view text{};
};

}  // namespace brokersim::core
