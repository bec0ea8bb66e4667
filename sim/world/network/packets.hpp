#pragma once

#include <charconv>
#include <cstdint>

#include "core/amqp/frame.hpp"
#include "core/amqp/methods.hpp"
#include "core/host.hpp"
#include "sim/world/ledger/record.hpp"

/// What travels between a client and the broker once a connection is set up. A packet's size on the wire is that of its
/// body plus the frames around it.
namespace brokersim {

inline constexpr std::int64_t frame_bytes = 21;
inline constexpr std::int64_t message_overhead_bytes = 64;

/// A channel's queues are numbered from 0, and each number is the consumer tag of that source.
using SourceIndex = std::uint16_t;

inline SourceIndex source_tagged(std::string_view consumer_tag) {
  SourceIndex source = 0;
  std::from_chars(consumer_tag.data(), consumer_tag.data() + consumer_tag.size(), source);
  return source;
}

struct Request {
  enum class Kind : std::uint8_t {
    publish,
    settle,
    commit,
    get,
    open_channel,
    close_channel,
    hang_up,
    // `ChannelClient::carry_out` gives these to the broker.
    qos,
    consume,
    cancel,
    declare,
    /// Any other method of a real program, whose `Speaker` keeps it under the tag.
    call,
  };

  Kind kind{};
  core::method::Outcome outcome{};
  bool mandatory = false;
  bool multiple = false;
  /// The method is basic.reject, and not basic.nack.
  bool is_reject = false;
  bool no_ack = false;
  core::Label channel = 0;
  /// A delivery tag, a prefetch count or a source.
  std::uint64_t tag = 0;
  core::Message message{};

  [[nodiscard]] std::int64_t bytes() const {
    return kind == Kind::publish ? message.size + message_overhead_bytes : frame_bytes;
  }
};

struct Reply {
  core::Frame::Method method{};
  bool multiple : 1 = false;
  bool redelivered : 1 = false;
  /// Which subscription a delivery or a cancel is for.
  SourceIndex source = 0;
  core::Label channel = 0;
  std::uint64_t tag = 0;
  /// Only a delivery or a return has a message, and the reply then holds its ticket.
  core::Message message{};

  [[nodiscard]] bool has_message() const { return message.content != nullptr; }
  [[nodiscard]] bool answers_a_publish() const {
    return method >= core::Frame::Method::ack && method <= core::Frame::Method::basic_return;
  }
  [[nodiscard]] std::int64_t bytes() const {
    return has_message() ? message.size + message_overhead_bytes : frame_bytes;
  }
};

}  // namespace brokersim
