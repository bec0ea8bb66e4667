// The part of an endpoint that makes an ordinary queue pass for direct reply-to.
#include "sim/jobs/wire/direct_reply.hpp"

#include <fmt/format.h>

#include "sim/jobs/wire/endpoint.hpp"

namespace brokersim::wire {
namespace {

std::string describe_queue(const std::string& name, const core::VirtualHost& vhost) {
  return fmt::format("queue '{}' in vhost '{}'", name, vhost.name());
}

}  // namespace

bool is_reply_queue(std::string_view name) {
  const std::size_t number = direct_reply_to.size() + 1;
  return name.size() > number && name.starts_with(direct_reply_to) && name[number - 1] == '.' &&
         name.find_first_not_of("0123456789", number) == std::string_view::npos;
}

void Endpoint::screen_reply_names(ChannelState& state, Call& call) {
  using core::ReplyCode;
  namespace method = core::method;
  const core::VirtualHost& vhost = *socket_->connection().vhost;
  const auto is_alive = [&](const std::string& name) {
    return is_reply_queue(name) && vhost.find_queue(name) != nullptr;
  };
  const auto refuse = [&](ReplyCode code, const std::string& reason) { call.method = Refusal{{code, reason}}; };
  auto* consume = std::get_if<method::Consume>(&call.method);
  if (const auto* cancel = call.as<method::Cancel>(); cancel != nullptr && cancel->consumer_tag == state.reply_tag) {
    state.reply_queue.clear();
  } else if (const auto* get = call.as<method::Get>(); get != nullptr && is_alive(get->queue)) {
    refuse(ReplyCode::not_implemented, "basic.get not supported by volatile " + describe_queue(get->queue, vhost));
  } else if (auto* deletion = std::get_if<method::QueueDelete>(&call.method);
             deletion != nullptr && is_reply_queue(deletion->queue)) {
    // No queue has this name, so the deletion succeeds and does nothing.
    deletion->queue = direct_reply_to;
  } else if (consume == nullptr) {
    return;
  } else if (is_alive(consume->queue)) {
    refuse(ReplyCode::precondition_failed,
           "only creator channel may consume from " + describe_queue(consume->queue, vhost));
  } else if (is_reply_queue(consume->queue)) {
    refuse(ReplyCode::not_found, "no " + describe_queue(consume->queue, vhost));
  } else if (consume->queue == direct_reply_to && (!state.reply_queue.empty() || !consume->no_ack)) {
    refuse(ReplyCode::precondition_failed,
           state.reply_queue.empty() ? "reply consumer cannot acknowledge" : "reply consumer already set");
  } else if (consume->queue == direct_reply_to) {
    const std::string number = std::to_string(++frontage_.reply_queues);
    consume->queue = state.reply_queue = std::string(direct_reply_to) + "." + number;
    consume->consumer_tag = state.reply_tag =
        consume->consumer_tag.empty() ? "amq.ctag-reply-" + number : consume->consumer_tag;
  }
}

// A server asks in this way whether the client that wants a reply is still there. 3.13 says no by a count of 0.
void Endpoint::handle(core::Label channel, const core::method::QueueDeclare& method) {
  if (!method.queue.starts_with(direct_reply_to)) {
    socket_->set_up(channel, method);
    return;
  }
  const core::VirtualHost& vhost = *socket_->connection().vhost;
  const bool is_alive = method.queue == direct_reply_to || vhost.find_queue(method.queue) != nullptr;
  if (!is_alive && cluster_.scenario().broker.release.version() != core::Version::v3_13) {
    // A name of the wrong form crashes RabbitMQ's channel, and such a close names no method.
    const bool is_sound = is_reply_queue(method.queue);
    method_under_way_ = is_sound ? method_under_way_ : 0;
    socket_->refuse(channel, {is_sound ? core::ReplyCode::not_found : core::ReplyCode::internal_error,
                              "no " + describe_queue(method.queue, vhost)});
  } else if (!method.no_wait) {
    encode(
        channel,
        {.method = core::Frame::Method::queue_declare_ok, .consumer_count = is_alive ? 1U : 0U, .text = method.queue});
  }
}

void Endpoint::handle(core::Label channel, const core::method::Consume& method) {
  if (is_reply_queue(method.queue) && method.no_ack) {
    core::VirtualHost& vhost = *socket_->connection().vhost;
    const std::size_t known = vhost.all_queues().size();
    cluster_.broker().administer(cluster_.engine().now(), [&] {
      vhost.declare_queue({.queue = method.queue, .auto_delete = true, .arguments = {{"x-queue-type", {"classic"}}}});
    });
    cluster_.adopt_queues(vhost, known, socket_->node());
  }
  socket_->set_up(channel, method);
}

}  // namespace brokersim::wire
