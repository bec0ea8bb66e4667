#include "core/channel/channel.hpp"

#include <utility>

#include "core/virtual_host.hpp"

namespace brokersim::core {

Channel::Channel(Runtime& runtime, Connection& connection, Label label)
    : runtime_(runtime),
      connection_(connection),
      vhost_(*connection.vhost),
      label_(label),
      id_(runtime.channel_count++),
      opened_at_(runtime.now),
      tick_timer_(runtime, Callback::to<&Channel::check_consumer_timeout>(this)) {
  connection.channels.push_back(this);
}

void Channel::reply(Frame::Method method, bool no_wait) const {
  if (!no_wait) {
    send({.method = method});
  }
}

void Channel::handle(const method::ChannelClose& /*method*/) {
  reply(Frame::Method::channel_close_ok);
  close();
}

void Channel::fail(const AmqpError& error) {
  const std::string text = error.reply_text();
  send({.method = Frame::Method::channel_close, .reply_code = error.code(), .text = text});
  close();
}

void Channel::close() {
  if (!std::exchange(is_open_, false)) {
    return;
  }
  std::erase(connection_.channels, this);
  abandon_publishes();
  end_transit(nullptr, false);
  for (Queue* queue : known_queues_) {
    post(*queue, {.kind = Command::Kind::channel_down, .silent = connection_.died_with_node, .sender = this});
  }
  tick_timer_.clear();
  known_queues_ = {};
  is_known_ = {};
  confirms_ = {};
  transaction_.reset();
  unacked_.clear();
  collected_ = {};
}

void Channel::remember(Queue& queue) {
  if (queue.id() >= is_known_.size()) {
    is_known_.resize(queue.id() + 1);
  }
  if (!is_known_[queue.id()]) {
    is_known_[queue.id()] = true;
    known_queues_.push_back(&queue);
  }
}

// An empty name stands for the queue that this channel declared last.
const std::string& Channel::queue_name(const std::string& given) const {
  if (given.empty() && last_declared_queue_.empty()) {
    throw AmqpError(ReplyCode::not_found, "no previously declared queue");
  }
  return given.empty() ? last_declared_queue_ : given;
}

Queue& Channel::accessible_queue(const std::string& given) const {
  Queue* queue = vhost_.find_queue(queue_name(given));
  if (queue == nullptr) {
    throw vhost_.not_found("queue", queue_name(given));
  }
  if (queue->is_down()) {
    throw AmqpError(ReplyCode::not_found, "the home node of durable queue '" + queue->name() + "' is down");
  }
  check_access(*queue);
  return *queue;
}

void Channel::check_access(const Queue& queue) const {
  if (queue.owner() != nullptr && queue.owner() != &connection_) {
    throw AmqpError(ReplyCode::resource_locked,
                    "cannot obtain exclusive access to locked queue '" + queue.name() + "'");
  }
}

}  // namespace brokersim::core
