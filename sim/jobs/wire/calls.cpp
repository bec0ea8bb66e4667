// The part of an endpoint that gives the broker each request when it has come through the socket.
#include <amqp.h>
#include <amqp_framing.h>

#include "sim/jobs/wire/decode.hpp"
#include "sim/jobs/wire/endpoint.hpp"

namespace brokersim::wire {
namespace {

template <typename Method>
concept ForChannel = requires(core::Channel channel, Method method) {
  channel.handle(method);
};

MethodId id_of(const Request& request) {
  if (request.kind == Request::Kind::publish) {
    return AMQP_BASIC_PUBLISH_METHOD;
  }
  if (request.outcome == core::method::Outcome::ack) {
    return AMQP_BASIC_ACK_METHOD;
  }
  return request.is_reject ? AMQP_BASIC_REJECT_METHOD : AMQP_BASIC_NACK_METHOD;
}

}  // namespace

std::vector<Errand> Endpoint::errands(const Request& request) const {
  namespace method = core::method;
  const auto found = request.kind == Request::Kind::call ? calls_.find(request.tag) : calls_.end();
  if (found == calls_.end()) {
    return {};
  }
  const Call& call = found->second;
  const core::VirtualHost& vhost = *socket_->connection().vhost;
  if (const auto* queue = call.as<method::QueueDeclare>();
      queue != nullptr && (!queue->passive || vhost.find_queue(queue->queue) != nullptr)) {
    return {{Errand::Kind::declare, queue->queue, false}};
  }
  if (const auto* consume = call.as<method::Consume>()) {
    return {{Errand::Kind::consume, consume->queue}};
  }
  if (const auto* get = call.as<method::Get>()) {
    return {{Errand::Kind::consume, get->queue}};
  }
  const auto* exchange = call.as<method::ExchangeDeclare>();
  if ((exchange != nullptr && !exchange->passive && vhost.find_exchange(exchange->exchange) == nullptr) ||
      call.as<method::Bind>() != nullptr || call.as<method::QueueDelete>() != nullptr ||
      call.as<method::ExchangeDelete>() != nullptr) {
    return {{Errand::Kind::change_metadata}};
  }
  return {};
}

void Endpoint::carry_out(Socket& socket, const Request& request) {
  channel_under_way_ = request.channel;
  if (request.kind == Request::Kind::call && request.tag == 0) {
    has_sign_of_life_in_flight_ = false;
  } else if (request.kind == Request::Kind::call) {
    const auto call = calls_.extract(request.tag);
    method_under_way_ = call.mapped().id;
    carry_out(request.channel, call.mapped());
  } else if (socket.open_channel_at(request.channel) != nullptr) {
    method_under_way_ = id_of(request);
    witness_->on_taking(request);
    socket.pass_to_broker(request);
  } else if (request.kind == Request::Kind::publish) {
    socket.pass_to_broker(request);
  }
  was_heard_ = true;
  method_under_way_ = 0;
}

template <typename ChannelMethod>
void Endpoint::handle(core::Label channel, const ChannelMethod& method) {
  constexpr bool gives_up = std::is_same_v<ChannelMethod, core::method::ChannelClose> ||
                            std::is_same_v<ChannelMethod, core::method::TxRollback>;
  cluster_.bookkeeper().set_circumstance({.abandoned = gives_up ? Cause::uncommitted : Cause::bystander});
  socket_->set_up(channel, method);
  cluster_.bookkeeper().set_circumstance({});
}

void Endpoint::carry_out(core::Label channel, const Call& call) {
  const bool is_open = socket_->open_channel_at(channel) != nullptr;
  if (call.as<ConnectionClose>() != nullptr) {
    is_closed_in_order_ = true;
    socket_->close_in_order();
    encode(0, {.method = core::Frame::Method::connection_close_ok});
  } else if (stage_ == Stage::closing) {
    return;
  } else if (const auto* refusal = call.as<Refusal>(); refusal != nullptr && (channel == 0 || is_open)) {
    is_error_unspoken_ = refusal->error.code() == unspoken;
    socket_->refuse(channel, is_error_unspoken_ ? core::AmqpError(core::ReplyCode::frame_error, refusal->error.what())
                                                : refusal->error);
  } else if (call.as<UpdateSecret>() != nullptr) {
    say(0, update_secret_ok);
  } else if (call.as<ChannelOpen>() != nullptr) {
    socket_->reopen_channel(channel);
    told_[channel] = {};
    amqp_channel_open_ok_t answer{};
    say(channel, AMQP_CHANNEL_OPEN_OK_METHOD, &answer);
  } else if (!is_open) {
    if (call.as<core::method::ChannelClose>() != nullptr) {
      say(channel, AMQP_CHANNEL_CLOSE_OK_METHOD);
    } else if (call.as<ChannelCloseOk>() != nullptr && !std::exchange(told_[channel].awaits_close_ok, false)) {
      socket_->refuse(channel, {core::ReplyCode::channel_error, "expected 'channel.open'"});
    }
    return;
  } else if (const auto* flow = call.as<Flow>(); flow != nullptr && !flow->is_active) {
    socket_->refuse(channel, {core::ReplyCode::not_implemented, "active=false"});
  } else if (flow != nullptr) {
    amqp_channel_flow_ok_t answer{1};
    say(channel, AMQP_CHANNEL_FLOW_OK_METHOD, &answer);
  } else if (call.as<AccessRequest>() != nullptr) {
    amqp_access_request_ok_t answer{1};
    say(channel, AMQP_ACCESS_REQUEST_OK_METHOD, &answer);
  } else {
    const core::VirtualHost& vhost = *socket_->connection().vhost;
    const std::size_t known = vhost.all_queues().size();
    std::visit(
        [&]<typename Known>(const Known& method) {
          if constexpr (ForChannel<Known>) {
            this->handle(channel, method);
          } else {
            socket_->refuse(channel, {core::ReplyCode::command_invalid, "unimplemented method"});
          }
        },
        call.method);
    cluster_.adopt_queues(vhost, known, socket_->node());
  }
  if (socket_->open_channel_at(channel) != nullptr || call.as<core::method::ChannelClose>() != nullptr ||
      call.as<ConnectionClose>() != nullptr) {
    witness_->on_called(channel, call);
  }
}

}  // namespace brokersim::wire
