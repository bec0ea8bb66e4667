// The part of an endpoint that turns the client's frames into requests.
#include <amqp.h>
#include <amqp_framing.h>
#include <fmt/format.h>

#include "sim/jobs/wire/decode.hpp"
#include "sim/jobs/wire/direct_reply.hpp"
#include "sim/jobs/wire/endpoint.hpp"
#include "sim/jobs/wire/properties.hpp"

namespace brokersim::wire {
namespace {

using core::AmqpError;
using core::ReplyCode;

AmqpError unexpected(const char* expected, std::uint8_t type) {
  const char* got = type == method_frame ? "method" : type == header_frame ? "content header" : "content body";
  return {ReplyCode::unexpected_frame, fmt::format("expected {}, got {} frame instead", expected, got)};
}

}  // namespace

void Endpoint::read_frame(std::uint8_t type, core::Label channel, std::string_view payload) {
  if (type == heartbeat_frame && payload.empty()) {
    if (channel != 0) {
      throw AmqpError(ReplyCode::unexpected_frame, "type 8: unexpected_frame");
    }
    return;
  }
  if (type != method_frame && type != header_frame && type != body_frame) {
    throw AmqpError(ReplyCode::frame_error, fmt::format("type {}: unknown_frame", type));
  }
  const auto found = channels_.find(channel);
  std::optional<Arriving>* arriving = found != channels_.end() ? &found->second.arriving : nullptr;
  if (arriving != nullptr && *arriving && !has_finished_sending_) {
    Arriving& message = **arriving;
    if (type != (message.properties ? body_frame : header_frame)) {
      method_under_way_ = message.properties ? 0 : AMQP_BASIC_PUBLISH_METHOD;
      throw unexpected(message.properties ? "content body" : "content header for class 60", type);
    }
    if (type == header_frame) {
      read_header(message, payload);
    } else {
      message.received += payload.size();
      message.body += message.size <= cluster_.broker().limits().max_message_size ? payload : "";
    }
    if (message.received >= message.size) {
      finish_publish(channel, found->second);
    }
  } else if (type == method_frame) {
    read_method(channel, decode_method(payload, frontage_.pool));
  } else if (arriving != nullptr || channel == 0) {
    throw unexpected("method frame", type);
  } else {
    throw AmqpError(ReplyCode::channel_error, "expected 'channel.open'");
  }
}

void Endpoint::read_header(Arriving& arriving, std::string_view payload) {
  method_under_way_ = AMQP_BASIC_PUBLISH_METHOD;
  if (payload.size() >= header_head_bytes && number_in(payload, 2) != AMQP_BASIC_CLASS) {
    throw AmqpError(
        ReplyCode::unexpected_frame,
        fmt::format("expected content header for class 60, got one for class {} instead", number_in(payload, 2)));
  }
  arriving.encoded_properties = payload.substr(std::min(payload.size(), header_head_bytes));
  arriving.properties = decode_properties(arriving.encoded_properties, frontage_.pool);
  if (!arriving.properties) {
    throw AmqpError(ReplyCode::frame_error, "cannot decode the properties");
  }
  arriving.size = number_in(payload.substr(4), 8);
}

void Endpoint::read_method(core::Label channel, Call call) {
  method_under_way_ = call.id;
  const bool is_of_connection = call.id >> 16U == AMQP_CONNECTION_CLASS;
  if (socket_ == nullptr) {
    channel == 0 ? shake_hands(call) : end(Ending::close);
  } else if (stage_ == Stage::closing && channel == 0 && call.as<ConnectionCloseOk>() != nullptr) {
    end(Ending::close);
  } else if (channel == 0 && call.as<ConnectionClose>() != nullptr) {
    has_finished_sending_ = true;
    send(0, std::move(call));
  } else if (has_finished_sending_) {
    return;
  } else if (const auto* refusal = call.as<Refusal>();
             refusal != nullptr && refusal->error.code() == ReplyCode::frame_error) {
    throw refusal->error;
  } else if (channel == 0) {
    if (call.as<UpdateSecret>() == nullptr) {
      throw AmqpError(ReplyCode::channel_error, "unexpected method in connection state running");
    }
    send(0, std::move(call));
  } else if (channel > tuning_.channel_max) {
    method_under_way_ = 0;
    throw AmqpError(
        ReplyCode::not_allowed,
        fmt::format("number of channels opened has reached the negotiated channel_max ({})", tuning_.channel_max));
  } else if (call.as<ChannelOpen>() != nullptr) {
    if (!channels_.try_emplace(channel).second) {
      throw AmqpError(ReplyCode::channel_error, "second 'channel.open' seen");
    }
    socket_->expect_channel(channel);
    send(channel, std::move(call));
  } else if (const auto found = channels_.find(channel); found == channels_.end()) {
    // When both sides close a channel at once, each still answers the other.
    if (call.as<ChannelCloseOk>() == nullptr) {
      throw AmqpError(ReplyCode::channel_error, "expected 'channel.open'");
    }
  } else if (is_of_connection) {
    throw AmqpError(ReplyCode::command_invalid, "unimplemented method");
  } else if (auto* start = std::get_if<PublishStart>(&call.method)) {
    found->second.arriving = Arriving{std::move(*start)};
  } else if (const auto* settle = call.as<core::method::Settle>()) {
    send({.kind = Request::Kind::settle,
          .outcome = settle->outcome,
          .multiple = settle->multiple,
          .is_reject = settle->is_reject,
          .channel = channel,
          .tag = settle->delivery_tag});
  } else {
    note_reply_consumer(found->second, call);
    if (call.as<core::method::ChannelClose>() != nullptr || call.as<ChannelCloseOk>() != nullptr) {
      channels_.erase(found);
    }
    send(channel, std::move(call));
  }
}

void Endpoint::note_reply_consumer(ChannelState& state, Call& call) {
  if (const auto* cancel = call.as<core::method::Cancel>();
      cancel != nullptr && cancel->consumer_tag == state.reply_tag) {
    state.reply_queue.clear();
  }
  auto* consume = std::get_if<core::method::Consume>(&call.method);
  if (consume == nullptr || consume->queue != direct_reply_to) {
    return;
  }
  if (!state.reply_queue.empty() || !consume->no_ack) {
    const char* reason = state.reply_queue.empty() ? "reply consumer cannot acknowledge" : "reply consumer already set";
    call.method = Refusal{{ReplyCode::precondition_failed, reason}};
    return;
  }
  const std::string number = std::to_string(++frontage_.reply_queues);
  consume->queue = state.reply_queue = std::string(direct_reply_to) + "." + number;
  consume->consumer_tag = state.reply_tag =
      consume->consumer_tag.empty() ? "amq.ctag-reply-" + number : consume->consumer_tag;
}

void Endpoint::finish_publish(core::Label channel, ChannelState& state) {
  Arriving message = *std::exchange(state.arriving, std::nullopt);
  core::Table& properties = *message.properties;
  const auto refuse = [&](ReplyCode code, const std::string& reason) {
    send(channel, {AMQP_BASIC_PUBLISH_METHOD, Refusal{{code, reason}}});
  };
  if (message.start.immediate) {
    refuse(ReplyCode::not_implemented, "immediate=true");
    return;
  }
  if (const auto reply_to = properties.find("reply_to");
      reply_to != properties.end() && *reply_to->second.as<std::string>() == direct_reply_to) {
    if (state.reply_queue.empty()) {
      refuse(ReplyCode::precondition_failed, "fast reply consumer does not exist");
    } else {
      reply_to->second = {state.reply_queue};
      message.encoded_properties = with_reply_to(message.encoded_properties, state.reply_queue, frontage_.pool);
    }
  }
  std::function<void()> after_confirm;
  const bool is_control = frontage_.control && message.start.exchange == control_exchange;
  if (is_control) {
    frontage_.settle();
    try {
      after_confirm = socket_->open_channel_at(channel) != nullptr
                          ? frontage_.control(message.start.routing_key, message.body, *socket_)
                          : nullptr;
    } catch (const UserError& error) {
      refuse(ReplyCode::precondition_failed, error.what());
    }
  }
  auto content = std::make_unique<core::Content>(
      std::move(message.start.exchange), std::move(message.start.routing_key), std::move(properties),
      std::move(message.body), core::Origin{user_, std::move(message.encoded_properties)});
  const auto size = static_cast<std::uint32_t>(std::min<std::uint64_t>(message.received, UINT32_MAX));
  send({.kind = Request::Kind::publish,
        .mandatory = message.start.mandatory && !is_control,
        .channel = channel,
        .message = witness_->admit(std::move(content), size)});
  if (after_confirm) {
    frontage_.settle();
    after_confirm();
  }
}

void Endpoint::send(const Request& request) {
  witness_->on_sending(request);
  socket_->send(request);
  if (witness_->counts_moments()) {
    frontage_.settle();
  }
}

// A method sees all that the publishes before it have done, unless the scenario gives that some time.
void Endpoint::send(core::Label channel, Call call) {
  frontage_.settle();
  if (socket_->is_open_at_broker()) {
    calls_.emplace(++call_count_, std::move(call));
    send({.kind = Request::Kind::call, .channel = channel, .tag = call_count_});
  }
}

}  // namespace brokersim::wire
