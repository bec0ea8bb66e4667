#include "sim/jobs/wire/decode.hpp"

#include <amqp.h>
#include <amqp_framing.h>

namespace brokersim::wire {
namespace {

namespace method = core::method;

/// What comes before the table of a method: two reserved bytes, so many short strings, and perhaps a byte of flags.
struct TablePlace {
  std::size_t strings;
  std::size_t flag_bytes;
};

bool has_sound_table(MethodId id, std::string_view fields) {
  TablePlace place{};
  switch (id) {
    case AMQP_CONNECTION_START_OK_METHOD: return begins_with_table(fields);
    case AMQP_QUEUE_DECLARE_METHOD: place = {1, 1}; break;
    case AMQP_EXCHANGE_DECLARE_METHOD:
    case AMQP_BASIC_CONSUME_METHOD: place = {2, 1}; break;
    case AMQP_QUEUE_BIND_METHOD:
    case AMQP_EXCHANGE_BIND_METHOD:
    case AMQP_EXCHANGE_UNBIND_METHOD: place = {3, 1}; break;
    case AMQP_QUEUE_UNBIND_METHOD: place = {3, 0}; break;
    default: return id != AMQP_CONNECTION_START_METHOD;
  }
  std::size_t offset = 2;
  for (std::size_t index = 0; index < place.strings && offset < fields.size(); ++index) {
    offset += 1 + number_in(fields.substr(offset), 1);
  }
  return begins_with_table(fields.substr(std::min(offset + place.flag_bytes, fields.size())));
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

    default: return Refusal{{core::ReplyCode::command_invalid, "unimplemented method"}};
  }
}

}  // namespace

Call decode_method(std::string_view payload, Pool& pool) {
  const auto id = static_cast<MethodId>(payload.size() < sizeof(MethodId) ? 0 : number_in(payload, sizeof(MethodId)));
  const std::string_view fields = payload.substr(std::min(payload.size(), sizeof(MethodId)));
  if (id == update_secret) {
    return {id, UpdateSecret{}};
  }
  pool.recycle();
  void* decoded = nullptr;
  if (!has_sound_table(id, fields) ||
      amqp_decode_method(id, pool.get(), bytes_of(fields), &decoded) != AMQP_STATUS_OK) {
    return {id, Refusal{{core::ReplyCode::frame_error, "cannot decode the method"}}};
  }
  return {id, method_of(id, decoded)};
}

}  // namespace brokersim::wire
