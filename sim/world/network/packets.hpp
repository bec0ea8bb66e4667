#pragma once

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

struct Request {
  enum class Kind : std::uint8_t { publish, settle, commit, get, open_channel, close_channel, hang_up };

  Kind kind{};
  core::method::Outcome outcome{};
  bool mandatory = false;
  bool multiple = false;
  /// The method is basic.reject, and not basic.nack.
  bool is_reject = false;
  bool no_ack = false;
  core::Label channel = 0;
  /// A delivery tag.
  std::uint64_t tag = 0;
  core::Message message{};

  [[nodiscard]] std::int64_t bytes() const {
    return kind == Kind::publish ? message.size + message_overhead_bytes : frame_bytes;
  }
};

struct Reply {
  core::Frame::Method method{};
  bool multiple = false;
  bool redelivered = false;
  core::Label channel = 0;
  std::uint64_t tag = 0;
  /// Only a delivery or a return has a message, and the reply then holds its ticket.
  core::Message message{};

  [[nodiscard]] bool has_message() const { return message.content != nullptr; }
  [[nodiscard]] std::int64_t bytes() const {
    return has_message() ? message.size + message_overhead_bytes : frame_bytes;
  }
};

}  // namespace brokersim
