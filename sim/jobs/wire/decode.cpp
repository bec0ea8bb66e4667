#include "sim/jobs/wire/decode.hpp"

#include <amqp.h>
#include <amqp_framing.h>

namespace brokersim::wire {
namespace {

namespace method = core::method;

using core::ReplyCode;

/// Gives nothing for a method that no client sends. RabbitMQ does not look at the texts of a publish.
std::optional<std::string_view> layout_of(MethodId id) {
  switch (id) {
    case AMQP_CONNECTION_CLOSE_OK_METHOD:
    case AMQP_CHANNEL_CLOSE_OK_METHOD:
    case AMQP_TX_SELECT_METHOD:
    case AMQP_TX_COMMIT_METHOD:
    case AMQP_TX_ROLLBACK_METHOD: return "";
    case AMQP_CHANNEL_FLOW_METHOD:
    case AMQP_BASIC_RECOVER_METHOD:
    case AMQP_BASIC_RECOVER_ASYNC_METHOD:
    case AMQP_CONFIRM_SELECT_METHOD: return "1";
    case AMQP_CONNECTION_START_OK_METHOD: return "FuSu";
    case AMQP_CONNECTION_TUNE_OK_METHOD: return "242";
    case AMQP_CONNECTION_OPEN_METHOD: return "uu1";
    case update_secret: return "Su";
    case AMQP_CONNECTION_CLOSE_METHOD:
    case AMQP_CHANNEL_CLOSE_METHOD: return "2u22";
    case AMQP_CHANNEL_OPEN_METHOD: return "u";
    case AMQP_ACCESS_REQUEST_METHOD:
    case AMQP_BASIC_CANCEL_METHOD: return "u1";
    case AMQP_EXCHANGE_DELETE_METHOD:
    case AMQP_QUEUE_PURGE_METHOD:
    case AMQP_QUEUE_DELETE_METHOD:
    case AMQP_BASIC_GET_METHOD: return "2u1";
    case AMQP_QUEUE_DECLARE_METHOD: return "2u1F";
    case AMQP_EXCHANGE_DECLARE_METHOD:
    case AMQP_BASIC_CONSUME_METHOD: return "2uu1F";
    case AMQP_QUEUE_BIND_METHOD:
    case AMQP_EXCHANGE_BIND_METHOD:
    case AMQP_EXCHANGE_UNBIND_METHOD: return "2uuu1F";
    case AMQP_QUEUE_UNBIND_METHOD: return "2uuuF";
    case AMQP_BASIC_QOS_METHOD: return "421";
    case AMQP_BASIC_PUBLISH_METHOD: return "2ss1";
    case AMQP_BASIC_ACK_METHOD:
    case AMQP_BASIC_NACK_METHOD:
    case AMQP_BASIC_REJECT_METHOD: return "81";
    default: return std::nullopt;
  }
}

std::string text(amqp_bytes_t bytes) { return std::string(text_of(bytes)); }

template <typename Fields>
method::Bind exchange_binding(const void* decoded, bool unbind) {
  const auto& it = *static_cast<const Fields*>(decoded);
  return {text(it.source), text(it.destination), true, text(it.routing_key), table_of(it.arguments),
          unbind,          it.nowait != 0};
}

method::Outcome outcome_of(amqp_boolean_t requeue) {
  return requeue != 0 ? method::Outcome::requeue : method::Outcome::discard;
}

Method method_of(MethodId id, const void* decoded) {
  switch (id) {
    case AMQP_CONNECTION_START_OK_METHOD: {
      const auto& it = *static_cast<const amqp_connection_start_ok_t*>(decoded);
      return StartOk{table_of(it.client_properties), text(it.mechanism), text(it.response)};
    }
    case AMQP_CONNECTION_TUNE_OK_METHOD: {
      const auto& it = *static_cast<const amqp_connection_tune_ok_t*>(decoded);
      return TuneOk{it.channel_max, it.frame_max, it.heartbeat};
    }
    case AMQP_CONNECTION_OPEN_METHOD: {
      const auto& it = *static_cast<const amqp_connection_open_t*>(decoded);
      return ConnectionOpen{text(it.virtual_host)};
    }
    case AMQP_CONNECTION_CLOSE_METHOD: return ConnectionClose{};
    case AMQP_CONNECTION_CLOSE_OK_METHOD: return ConnectionCloseOk{};
    case AMQP_CHANNEL_OPEN_METHOD: return ChannelOpen{};
    case AMQP_CHANNEL_CLOSE_METHOD: return method::ChannelClose{};
    case AMQP_CHANNEL_CLOSE_OK_METHOD: return ChannelCloseOk{};
    case AMQP_CHANNEL_FLOW_METHOD: {
      const auto& it = *static_cast<const amqp_channel_flow_t*>(decoded);
      return Flow{it.active != 0};
    }
    case AMQP_ACCESS_REQUEST_METHOD: return AccessRequest{};
    case AMQP_EXCHANGE_DECLARE_METHOD: {
      const auto& it = *static_cast<const amqp_exchange_declare_t*>(decoded);
      return method::ExchangeDeclare{text(it.exchange),   text(it.type),    it.passive != 0, it.durable != 0,
                                     it.auto_delete != 0, it.internal != 0, it.nowait != 0,  table_of(it.arguments)};
    }
    case AMQP_EXCHANGE_DELETE_METHOD: {
      const auto& it = *static_cast<const amqp_exchange_delete_t*>(decoded);
      return method::ExchangeDelete{text(it.exchange), it.if_unused != 0, it.nowait != 0};
    }
    case AMQP_EXCHANGE_BIND_METHOD: return exchange_binding<amqp_exchange_bind_t>(decoded, false);
    case AMQP_EXCHANGE_UNBIND_METHOD: return exchange_binding<amqp_exchange_unbind_t>(decoded, true);
    case AMQP_QUEUE_DECLARE_METHOD: {
      const auto& it = *static_cast<const amqp_queue_declare_t*>(decoded);
      return method::QueueDeclare{text(it.queue),      it.passive != 0, it.durable != 0,       it.exclusive != 0,
                                  it.auto_delete != 0, it.nowait != 0,  table_of(it.arguments)};
    }
    case AMQP_QUEUE_BIND_METHOD: {
      const auto& it = *static_cast<const amqp_queue_bind_t*>(decoded);
      return method::Bind{text(it.exchange),      text(it.queue), false,         text(it.routing_key),
                          table_of(it.arguments), false,          it.nowait != 0};
    }
    case AMQP_QUEUE_UNBIND_METHOD: {
      const auto& it = *static_cast<const amqp_queue_unbind_t*>(decoded);
      return method::Bind{text(it.exchange), text(it.queue), false, text(it.routing_key), table_of(it.arguments), true};
    }
    case AMQP_QUEUE_PURGE_METHOD: {
      const auto& it = *static_cast<const amqp_queue_purge_t*>(decoded);
      return method::QueuePurge{text(it.queue), it.nowait != 0};
    }
    case AMQP_QUEUE_DELETE_METHOD: {
      const auto& it = *static_cast<const amqp_queue_delete_t*>(decoded);
      return method::QueueDelete{text(it.queue), it.if_unused != 0, it.if_empty != 0, it.nowait != 0};
    }
    case AMQP_BASIC_QOS_METHOD: {
      const auto& it = *static_cast<const amqp_basic_qos_t*>(decoded);
      return method::Qos{it.prefetch_size, it.prefetch_count, it.global != 0};
    }
    case AMQP_BASIC_CONSUME_METHOD: {
      const auto& it = *static_cast<const amqp_basic_consume_t*>(decoded);
      return method::Consume{text(it.queue),    text(it.consumer_tag), it.no_ack != 0,
                             it.exclusive != 0, it.nowait != 0,        table_of(it.arguments)};
    }
    case AMQP_BASIC_CANCEL_METHOD: {
      const auto& it = *static_cast<const amqp_basic_cancel_t*>(decoded);
      return method::Cancel{text(it.consumer_tag), it.nowait != 0};
    }
    case AMQP_BASIC_PUBLISH_METHOD: {
      const auto& it = *static_cast<const amqp_basic_publish_t*>(decoded);
      return PublishStart{text(it.exchange), text(it.routing_key), it.mandatory != 0, it.immediate != 0};
    }
    case AMQP_BASIC_GET_METHOD: {
      const auto& it = *static_cast<const amqp_basic_get_t*>(decoded);
      return method::Get{text(it.queue), it.no_ack != 0};
    }
    case AMQP_BASIC_ACK_METHOD: {
      const auto& it = *static_cast<const amqp_basic_ack_t*>(decoded);
      return method::Settle{it.delivery_tag, method::Outcome::ack, it.multiple != 0};
    }
    case AMQP_BASIC_NACK_METHOD: {
      const auto& it = *static_cast<const amqp_basic_nack_t*>(decoded);
      return method::Settle{it.delivery_tag, outcome_of(it.requeue), it.multiple != 0};
    }
    case AMQP_BASIC_REJECT_METHOD: {
      const auto& it = *static_cast<const amqp_basic_reject_t*>(decoded);
      return method::Settle{it.delivery_tag, outcome_of(it.requeue), false, true};
    }
    case AMQP_BASIC_RECOVER_METHOD: {
      const auto& it = *static_cast<const amqp_basic_recover_t*>(decoded);
      return method::Recover{it.requeue != 0};
    }
    case AMQP_BASIC_RECOVER_ASYNC_METHOD: {
      const auto& it = *static_cast<const amqp_basic_recover_async_t*>(decoded);
      return method::Recover{it.requeue != 0};
    }
    case AMQP_CONFIRM_SELECT_METHOD: {
      const auto& it = *static_cast<const amqp_confirm_select_t*>(decoded);
      return method::ConfirmSelect{it.nowait != 0};
    }
    case AMQP_TX_SELECT_METHOD: return method::TxSelect{};
    case AMQP_TX_COMMIT_METHOD: return method::TxCommit{};
    case AMQP_TX_ROLLBACK_METHOD: return method::TxRollback{};

    default: return UpdateSecret{};
  }
}

}  // namespace

Call decode_method(std::string_view payload, Pool& pool) {
  constexpr std::size_t longest_quote = 255;
  const auto id = static_cast<MethodId>(number_in(payload, sizeof(MethodId)));
  const std::string_view fields = payload.substr(sizeof(MethodId));
  const std::optional<std::string_view> layout = layout_of(id);
  if (!layout && (amqp_method_name(id) != nullptr || id == update_secret_ok)) {
    return {id, Refusal{{ReplyCode::command_invalid, "unimplemented method"}}};
  }
  if (!layout) {
    return {id, Refusal{{unspoken, "unknown method"}}};
  }
  switch (flaw_in(fields, *layout)) {
    case Flaw::none: break;
    case Flaw::wrong_length:
      return {id, Refusal{{ReplyCode::frame_error, "cannot decode " + erlang_binary(fields.substr(0, longest_quote))}}};
    case Flaw::bad_table: return {id, Refusal{{unspoken, "cannot decode a table"}}};
    case Flaw::too_deep: return {id, Refusal{too_deep()}};
    case Flaw::bad_text: return {0, Refusal{{ReplyCode::frame_error, "Malformed UTF-8 in shortstr"}}};
  }
  pool.recycle();
  void* decoded = nullptr;
  if (id != update_secret && amqp_decode_method(id, pool.get(), bytes_of(fields), &decoded) != AMQP_STATUS_OK) {
    throw std::logic_error("a sound method cannot be decoded");
  }
  return {id, method_of(id, decoded)};
}

}  // namespace brokersim::wire
