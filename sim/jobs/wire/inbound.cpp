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

/// RabbitMQ keeps an expiration as a number, so a sign and leading zeros go. Gives nothing if there are none.
std::optional<std::string> tidied_expiration(const std::string& text) {
  const std::size_t digits = text.starts_with('+') ? 1 : 0;
  if (text.size() == digits || text.find_first_not_of("0123456789", digits) != std::string::npos) {
    return std::nullopt;
  }
  const std::size_t start = std::min(text.find_first_not_of('0', digits), text.size() - 1);
  return start > 0 ? std::optional(text.substr(start)) : std::nullopt;
}

}  // namespace

void Endpoint::read_frame(std::uint8_t type, core::Label channel, std::string_view payload) {
  const bool is_known = (type == method_frame && payload.size() >= sizeof(MethodId)) ||
                        (type == header_frame && payload.size() >= header_head_bytes) || type == body_frame ||
                        (type == heartbeat_frame && payload.empty());
  if (!is_known) {
    throw AmqpError(ReplyCode::frame_error, describe_frame(type, payload) + ": unknown_frame");
  }
  if (channel == 0 ? type == header_frame || type == body_frame : type == heartbeat_frame || socket_ == nullptr) {
    throw AmqpError(ReplyCode::unexpected_frame, describe_frame(type, payload));
  }
  const auto found = channels_.find(channel);
  if (found != channels_.end() && found->second.arriving && !has_finished_sending_) {
    read_content(channel, found->second, type, payload);
  } else if (type == method_frame) {
    read_method(channel, decode_method(payload, frontage_.pool));
  } else if (type != heartbeat_frame) {
    throw AmqpError(ReplyCode::unexpected_frame, "expected method frame, got non method frame instead");
  }
}

void Endpoint::read_content(core::Label channel, ChannelState& state, std::uint8_t type, std::string_view payload) {
  Arriving& message = *state.arriving;
  method_under_way_ = AMQP_BASIC_PUBLISH_METHOD;
  if (message.properties && type != body_frame) {
    throw AmqpError(ReplyCode::unexpected_frame, "expected content body, got non content body frame instead");
  }
  if (message.properties) {
    message.received += payload.size();
    const std::uint64_t most = cluster_.broker().limits().max_message_size;
    message.body += std::max(message.size, message.received) <= most ? payload : "";
  } else if (type != header_frame || number_in(payload.substr(2), 2) != 0) {
    throw AmqpError(ReplyCode::unexpected_frame,
                    "expected content header for class 60, got non content header frame instead");
  } else {
    read_header(message, payload);
  }
  // A body that is longer than announced never ends.
  if (message.received == message.size) {
    finish_publish(channel, state);
  }
}

void Endpoint::read_header(Arriving& arriving, std::string_view payload) {
  if (number_in(payload, 2) != AMQP_BASIC_CLASS) {
    throw AmqpError(
        ReplyCode::unexpected_frame,
        fmt::format("expected content header for class 60, got one for class {} instead", number_in(payload, 2)));
  }
  method_under_way_ = 0;
  arriving.encoded_properties = payload.substr(header_head_bytes);
  arriving.properties = decode_properties(arriving.encoded_properties, frontage_.pool);
  arriving.size = number_in(payload.substr(4), 8);
}

void Endpoint::read_method(core::Label channel, Call call) {
  method_under_way_ = call.id;
  const bool is_of_connection = call.id >> 16U == AMQP_CONNECTION_CLASS;
  if (socket_ == nullptr) {
    shake_hands(call);
  } else if (stage_ == Stage::closing && channel == 0 && call.as<ConnectionCloseOk>() != nullptr) {
    end(Ending::close);
  } else if (channel == 0 && call.as<ConnectionClose>() != nullptr) {
    has_finished_sending_ = true;
    frontage_.settle();
    is_closed_in_order_ ? say(0, AMQP_CONNECTION_CLOSE_OK_METHOD) : send(0, std::move(call));
  } else if (has_finished_sending_) {
    return;
  } else if (const auto* refusal = call.as<Refusal>();
             refusal != nullptr && refusal->error.code() != ReplyCode::command_invalid) {
    if (channel == 0 && refusal->error.code() != unspoken) {
      method_under_way_ = 0;
      throw AmqpError(ReplyCode::internal_error, refusal->error.what());
    }
    throw refusal->error;
  } else if (channel == 0) {
    if (call.as<UpdateSecret>() == nullptr) {
      throw AmqpError(ReplyCode::channel_error, "unexpected method in connection state running");
    }
    send(0, std::move(call));
  } else if (call.as<ChannelOpen>() != nullptr && channels_.size() >= tuning_.channel_max &&
             !channels_.contains(channel)) {
    // RabbitMQ limits how many channels there are, and not their numbers.
    method_under_way_ = 0;
    throw AmqpError(ReplyCode::not_allowed,
                    fmt::format("number of channels opened ({0}) has reached the negotiated channel_max ({0})",
                                tuning_.channel_max));
  } else if (call.as<ChannelOpen>() != nullptr) {
    if (!channels_.try_emplace(channel).second) {
      throw AmqpError(ReplyCode::channel_error, "second 'channel.open' seen");
    }
    socket_->expect_channel(channel);
    told_.try_emplace(channel);
    send(channel, std::move(call));
  } else if (const auto found = channels_.find(channel); found == channels_.end()) {
    // When both sides close a channel at once, each still answers the other.
    if (call.as<ChannelCloseOk>() == nullptr || !told_.contains(channel)) {
      throw AmqpError(ReplyCode::channel_error, "expected 'channel.open'");
    }
    send(channel, std::move(call));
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
    screen_reply_names(found->second, call);
    if (call.as<core::method::ChannelClose>() != nullptr || call.as<ChannelCloseOk>() != nullptr) {
      channels_.erase(found);
    }
    send(channel, std::move(call));
  }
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
      message.encoded_properties = with_text(message.encoded_properties, "reply_to", state.reply_queue, frontage_.pool);
    }
  }
  if (const auto tidied = tidied_expiration(core::find_as<std::string>(properties, "expiration").value_or(""))) {
    message.encoded_properties = with_text(message.encoded_properties, "expiration", *tidied, frontage_.pool);
  }
  // RabbitMQ counts a reply as routed even if its consumer has gone.
  message.start.mandatory &= !message.start.exchange.empty() || !is_reply_queue(message.start.routing_key);
  std::function<void()> after_confirm;
  if (frontage_.control && message.start.exchange == control_exchange) {
    frontage_.settle();
    try {
      after_confirm = socket_->open_channel_at(channel) != nullptr
                          ? frontage_.control(message.start.routing_key, message.body, *socket_)
                          : nullptr;
    } catch (const UserError& error) {
      refuse(ReplyCode::precondition_failed, error.what());
    }
    // It must be confirmed, and reach no queue. No policy gives the default exchange an alternate.
    message.start = {.routing_key = "amq.control"};
    properties.erase("headers");
  }
  auto content = std::make_unique<core::Content>(
      std::move(message.start.exchange), std::move(message.start.routing_key), std::move(properties),
      std::move(message.body), core::Origin{user_, std::move(message.encoded_properties)});
  try {
    socket_->connection().vhost->route(*content);
  } catch (const UserError& error) {
    // The route is beyond the simulator's limits, which is no reason to end the other connections.
    send(channel, {AMQP_BASIC_PUBLISH_METHOD, Refusal{{ReplyCode::precondition_failed, error.what()}}});
    return;
  }
  const auto size = static_cast<std::uint32_t>(std::min<std::uint64_t>(message.received, UINT32_MAX));
  send({.kind = Request::Kind::publish,
        .mandatory = message.start.mandatory,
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
