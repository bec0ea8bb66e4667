#pragma once

#include "core/amqp/frame.hpp"
#include "sim/jobs/wire/calls.hpp"
#include "sim/jobs/wire/fields.hpp"

namespace brokersim::wire {

enum FrameType : std::uint8_t { method_frame = 1, header_frame = 2, body_frame = 3, heartbeat_frame = 8 };
/// A frame has its type, its channel and its size, then the payload, and then one byte.
inline constexpr std::size_t frame_head_bytes = 7;
inline constexpr char frame_end = '\xCE';
/// A content header has its class, a weight and the size of the body, and then the properties.
inline constexpr std::size_t header_head_bytes = 12;

/// How RabbitMQ's errors describe a frame.
std::string describe_frame(std::uint8_t type, std::string_view payload);

/// Appends the frames of one channel to a buffer.
class FrameWriter {
 public:
  FrameWriter(std::string& buffer, std::uint32_t channel) : buffer_(buffer), channel_(channel) {}

  /// `fields` is rabbitmq-c's struct for the method, or null if it has no fields.
  void method(MethodId id, void* fields = nullptr);
  /// A close names the method that caused it.
  void method(const core::Frame& frame, MethodId cause);
  void content(std::string_view properties, std::string_view body, std::size_t frame_max);
  void heartbeat() { frame(heartbeat_frame, {}, {}); }

 private:
  template <typename Fields>
  void with(MethodId id, Fields fields) {
    method(id, &fields);
  }
  void frame(FrameType type, std::string_view start, std::string_view rest);

  std::string& buffer_;
  std::uint32_t channel_;
};

}  // namespace brokersim::wire
