#include "core/channel/channel.hpp"
#include "core/queue/arguments.hpp"
#include "core/virtual_host.hpp"

namespace brokersim::core {
namespace {

std::string without_line_breaks(std::string name) {
  std::erase_if(name, [](char letter) { return letter == '\n' || letter == '\r'; });
  return name;
}

void check_not_default(const std::string& exchange) {
  if (exchange.empty()) {
    throw AmqpError(ReplyCode::access_refused, "operation not permitted on the default exchange");
  }
}

void check_not_reserved(const std::string& name) {
  if (name.starts_with("amq.")) {
    throw AmqpError(ReplyCode::access_refused, "name '" + name + "' contains reserved prefix 'amq.*'");
  }
}

}  // namespace

void Channel::handle(const method::ExchangeDeclare& method) {
  method::ExchangeDeclare declaration = method;
  declaration.exchange = without_line_breaks(method.exchange);
  if (!method.passive && matching_of(method) == Matching::unmodelled) {
    throw AmqpError(ReplyCode::precondition_failed, method.type == delayed_exchange_type
                                                        ? "'x-delayed-type' must be an existing exchange type"
                                                        : "unknown exchange type '" + method.type + "'");
  }
  check_not_default(declaration.exchange);
  if (vhost_.find_exchange(declaration.exchange) == nullptr) {
    if (method.passive) {
      throw vhost_.not_found("exchange", declaration.exchange);
    }
    check_not_reserved(declaration.exchange);
  }
  if (!method.passive) {
    vhost_.declare_exchange(declaration);
  }
  reply(Frame::Method::exchange_declare_ok, method.no_wait);
}

void Channel::handle(const method::ExchangeDelete& method) {
  const std::string name = without_line_breaks(method.exchange);
  check_not_default(name);
  check_not_reserved(name);
  if (const Exchange* exchange = vhost_.find_exchange(name);
      exchange != nullptr && method.if_unused && !exchange->bindings().empty()) {
    throw AmqpError(ReplyCode::precondition_failed, "exchange '" + name + "' in use");
  }
  vhost_.delete_exchange(name);
  reply(Frame::Method::exchange_delete_ok, method.no_wait);
}

void Channel::handle(const method::QueueDeclare& method) {
  method::QueueDeclare declaration = method;
  declaration.queue = without_line_breaks(method.queue);
  Queue* queue = vhost_.find_queue(declaration.queue);
  if (method.passive && queue == nullptr) {
    throw vhost_.not_found("queue", declaration.queue);
  }
  if (!method.passive) {
    queue = &declare(std::move(declaration), queue);
  }
  if (!method.no_wait) {
    queue->touch();
  }
  check_access(*queue);
  last_declared_queue_ = queue->name();
  if (!method.no_wait) {
    send({.method = Frame::Method::queue_declare_ok,
          .message_count = queue->ready(),
          .consumer_count = queue->consumer_count(),
          .text = queue->name()});
  }
}

Queue& Channel::declare(method::QueueDeclare declaration, const Queue* existing) {
  check_not_reserved(declaration.queue);
  if (declaration.queue.empty()) {
    if (find_as<std::string>(declaration.arguments, "x-queue-type").value_or("classic") != "classic") {
      throw AmqpError(ReplyCode::precondition_failed, "only a classic queue can be named by the server");
    }
    declaration.queue = "amq.gen-" + std::to_string(++runtime_.generated_names);
  }
  if (existing != nullptr && existing->owner() != (declaration.exclusive ? &connection_ : nullptr)) {
    throw AmqpError(ReplyCode::resource_locked, "cannot obtain exclusive access to locked queue '" + declaration.queue +
                                                    "', or it is not exclusive");
  }
  check_for_version(completed(declaration, vhost_.default_queue_type()),
                    existing != nullptr ? &existing->declaration() : nullptr, runtime_.limits);
  Queue& queue = vhost_.declare_queue(declaration);
  if (existing == nullptr && declaration.exclusive) {
    queue.reserve_for(connection_);
    connection_.exclusive_queues.push_back(&queue);
  }
  return queue;
}

void Channel::handle(const method::QueuePurge& method) {
  Queue& queue = accessible_queue(method.queue);
  if (queue.storage() == Queue::Storage::none) {
    queue.check_get();
  }
  post(queue, {.kind = Command::Kind::purge, .silent = method.no_wait, .sender = this});
}

void Channel::handle(const method::QueueDelete& method) {
  Queue* queue = vhost_.find_queue(without_line_breaks(queue_name(method.queue)));
  if (queue != nullptr) {
    check_access(*queue);
    queue->check_delete(method);
  }
  // The channel answers before it learns that its own consumers are cancelled.
  if (!method.no_wait) {
    send({.method = Frame::Method::queue_delete_ok, .message_count = queue != nullptr ? queue->ready() : 0});
  }
  if (queue != nullptr) {
    vhost_.delete_queue(*queue);
  }
}

void Channel::handle(const method::Bind& method) {
  method::Bind bind = method;
  bind.source = without_line_breaks(method.source);
  bind.destination = without_line_breaks(method.to_exchange ? method.destination : queue_name(method.destination));
  if (!method.to_exchange && method.destination.empty() && method.routing_key.empty()) {
    bind.routing_key = bind.destination;
  }
  check_not_default(bind.source);
  check_not_default(bind.destination);

  const Exchange* source = vhost_.find_exchange(bind.source);
  const Queue* queue = method.to_exchange ? nullptr : vhost_.find_queue(bind.destination);
  if (source != nullptr && queue != nullptr) {
    const Binding binding{bind.routing_key, bind.destination, false, bind.arguments};
    // Removing a binding that does not exist succeeds without any check.
    if (!method.unbind || source->bindings().contains(binding)) {
      source->check(binding);
      check_access(*queue);
    }
  }
  vhost_.bind(bind);

  using enum Frame::Method;
  if (method.to_exchange) {
    reply(method.unbind ? exchange_unbind_ok : exchange_bind_ok, method.no_wait);
  } else {
    reply(method.unbind ? queue_unbind_ok : queue_bind_ok, method.no_wait);
  }
}

}  // namespace brokersim::core
