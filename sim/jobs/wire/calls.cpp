// The part of an endpoint that gives the broker each request when it has come through the socket.
#include <amqp.h>
#include <amqp_framing.h>

#include "sim/jobs/wire/decode.hpp"
#include "sim/jobs/wire/direct_reply.hpp"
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
  socket_->set_up(channel, method);
}

// A server asks in this way whether the client that wants a reply is still there.
void Endpoint::handle(core::Label channel, const core::method::QueueDeclare& method) {
  const bool is_alive =
      method.queue == direct_reply_to || socket_->connection().vhost->find_queue(method.queue) != nullptr;
  if (!method.queue.starts_with(direct_reply_to)) {
    socket_->set_up(channel, method);
  } else if (!method.no_wait) {
    encode(
        channel,
        {.method = core::Frame::Method::queue_declare_ok, .consumer_count = is_alive ? 1U : 0U, .text = method.queue});
  }
}

void Endpoint::handle(core::Label channel, const core::method::Consume& method) {
  if (method.queue.starts_with(direct_reply_to) && method.no_ack) {
    core::VirtualHost& vhost = *socket_->connection().vhost;
    const std::size_t known = vhost.all_queues().size();
    cluster_.broker().administer(cluster_.engine().now(), [&] {
      vhost.declare_queue({.queue = method.queue, .auto_delete = true, .arguments = {{"x-queue-type", {"classic"}}}});
    });
    cluster_.adopt_queues(vhost, known, socket_->node());
  }
  socket_->set_up(channel, method);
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
    socket_->refuse(channel, refusal->error);
  } else if (call.as<UpdateSecret>() != nullptr) {
    say(0, update_secret_ok);
  } else if (call.as<ChannelOpen>() != nullptr) {
    socket_->reopen_channel(channel);
    amqp_channel_open_ok_t answer{};
    say(channel, AMQP_CHANNEL_OPEN_OK_METHOD, &answer);
  } else if (!is_open) {
    if (call.as<core::method::ChannelClose>() != nullptr) {
      say(channel, AMQP_CHANNEL_CLOSE_OK_METHOD);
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
