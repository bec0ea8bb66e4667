#include "sim/jobs/wire/frame_writer.hpp"

#include <amqp.h>
#include <amqp_framing.h>

#include <array>

#include "core/amqp/content.hpp"

namespace brokersim::wire {
namespace {

void put_number(char* place, std::uint64_t number, std::size_t size) {
  for (std::size_t index = size; index > 0; --index, number >>= 8U) {
    place[index - 1] = static_cast<char>(number & 0xFFU);
  }
}

}  // namespace

std::string describe_frame(std::uint8_t type, std::string_view payload) {
  constexpr std::size_t quoted = 16;
  return "type " + std::to_string(type) + (payload.size() > quoted ? ", first 16" : ", all") +
         " octets = " + erlang_binary(payload.substr(0, quoted));
}

void FrameWriter::frame(FrameType type, std::string_view start, std::string_view rest) {
  std::array<char, frame_head_bytes> head{static_cast<char>(type)};
  put_number(&head[1], channel_, 2);
  put_number(&head[3], start.size() + rest.size(), 4);
  buffer_.append(head.data(), head.size()).append(start).append(rest).push_back(frame_end);
}

void FrameWriter::method(MethodId id, void* fields) {
  // The largest method of a broker has four short strings.
  std::array<char, 2048> payload;
  put_number(payload.data(), id, sizeof id);
  const int size =
      fields == nullptr ? 0 : amqp_encode_method(id, fields, {payload.size() - sizeof id, &payload[sizeof id]});
  if (size < 0) {
    throw std::logic_error("a method cannot be encoded");
  }
  frame(method_frame, {payload.data(), sizeof id + static_cast<std::size_t>(size)}, {});
}

void FrameWriter::method(const core::Frame& frame, MethodId cause) {
  const auto short_text = [](std::string_view text) { return bytes_of(text.substr(0, 255)); };
  const std::string cut = frame.text.size() > 255 ? std::string(frame.text.substr(0, 252)) + "..." : "";
  const amqp_bytes_t text = bytes_of(cut.empty() ? frame.text : cut);
  const core::Content* content = frame.message.content;
  const amqp_bytes_t exchange = content != nullptr ? short_text(content->exchange()) : text;
  const amqp_bytes_t key = content != nullptr ? short_text(content->routing_keys().front()) : text;
  const auto code = static_cast<std::uint16_t>(frame.reply_code);
  const auto count = static_cast<std::uint32_t>(frame.message_count);
  const auto class_id = static_cast<std::uint16_t>(cause >> 16U);
  const auto method_id = static_cast<std::uint16_t>(cause);
  const amqp_boolean_t multiple = frame.multiple ? 1 : 0;
  const amqp_boolean_t redelivered = frame.redelivered ? 1 : 0;
  using Is = core::Frame::Method;
  switch (frame.method) {
    case Is::deliver:
      with(AMQP_BASIC_DELIVER_METHOD, amqp_basic_deliver_t{text, frame.tag, redelivered, exchange, key});
      break;
    case Is::ack: with(AMQP_BASIC_ACK_METHOD, amqp_basic_ack_t{frame.tag, multiple}); break;
    case Is::nack: with(AMQP_BASIC_NACK_METHOD, amqp_basic_nack_t{frame.tag, multiple, 1}); break;
    case Is::basic_return: with(AMQP_BASIC_RETURN_METHOD, amqp_basic_return_t{code, text, exchange, key}); break;
    case Is::get_ok:
      with(AMQP_BASIC_GET_OK_METHOD, amqp_basic_get_ok_t{frame.tag, redelivered, exchange, key, count});
      break;
    case Is::get_empty: with(AMQP_BASIC_GET_EMPTY_METHOD, amqp_basic_get_empty_t{text}); break;
    case Is::consume_ok: with(AMQP_BASIC_CONSUME_OK_METHOD, amqp_basic_consume_ok_t{text}); break;
    case Is::cancel: with(AMQP_BASIC_CANCEL_METHOD, amqp_basic_cancel_t{text, 1}); break;
    case Is::cancel_ok: with(AMQP_BASIC_CANCEL_OK_METHOD, amqp_basic_cancel_ok_t{text}); break;
    case Is::qos_ok: method(AMQP_BASIC_QOS_OK_METHOD); break;
    case Is::recover_ok: method(AMQP_BASIC_RECOVER_OK_METHOD); break;
    case Is::confirm_select_ok: method(AMQP_CONFIRM_SELECT_OK_METHOD); break;
    case Is::tx_select_ok: method(AMQP_TX_SELECT_OK_METHOD); break;
    case Is::tx_commit_ok: method(AMQP_TX_COMMIT_OK_METHOD); break;
    case Is::tx_rollback_ok: method(AMQP_TX_ROLLBACK_OK_METHOD); break;
    case Is::exchange_declare_ok: method(AMQP_EXCHANGE_DECLARE_OK_METHOD); break;
    case Is::exchange_delete_ok: method(AMQP_EXCHANGE_DELETE_OK_METHOD); break;
    case Is::exchange_bind_ok: method(AMQP_EXCHANGE_BIND_OK_METHOD); break;
    case Is::exchange_unbind_ok: method(AMQP_EXCHANGE_UNBIND_OK_METHOD); break;
    case Is::queue_bind_ok: method(AMQP_QUEUE_BIND_OK_METHOD); break;
    case Is::queue_unbind_ok: method(AMQP_QUEUE_UNBIND_OK_METHOD); break;
    case Is::channel_close_ok: method(AMQP_CHANNEL_CLOSE_OK_METHOD); break;
    case Is::connection_close_ok: method(AMQP_CONNECTION_CLOSE_OK_METHOD); break;
    case Is::queue_declare_ok:
      with(AMQP_QUEUE_DECLARE_OK_METHOD, amqp_queue_declare_ok_t{text, count, frame.consumer_count});
      break;
    case Is::queue_purge_ok: with(AMQP_QUEUE_PURGE_OK_METHOD, amqp_queue_purge_ok_t{count}); break;
    case Is::queue_delete_ok: with(AMQP_QUEUE_DELETE_OK_METHOD, amqp_queue_delete_ok_t{count}); break;
    case Is::channel_close:
      with(AMQP_CHANNEL_CLOSE_METHOD, amqp_channel_close_t{code, text, class_id, method_id});
      break;
    case Is::connection_close:
      with(AMQP_CONNECTION_CLOSE_METHOD, amqp_connection_close_t{code, text, class_id, method_id});
      break;
  }
}

void FrameWriter::content(std::string_view properties, std::string_view body, std::size_t frame_max) {
  std::array<char, header_head_bytes> head{0, AMQP_BASIC_CLASS};
  put_number(&head[4], body.size(), 8);
  frame(header_frame, {head.data(), head.size()}, properties);
  const std::size_t room = frame_max - frame_head_bytes - 1;
  for (std::size_t offset = 0; offset < body.size(); offset += room) {
    frame(body_frame, body.substr(offset, room), {});
  }
}

}  // namespace brokersim::wire
