#include "core/queue/queue.hpp"

#include "core/channel/channel.hpp"
#include "core/queue/arguments.hpp"
#include "core/virtual_host.hpp"

namespace brokersim::core {
namespace {

Exit dropped_for(DeathReason reason) {
  switch (reason) {
    case DeathReason::rejected: return Exit::rejected;
    case DeathReason::expired: return Exit::expired;
    case DeathReason::maxlen: return Exit::overflowed;
    case DeathReason::delivery_limit: break;
  }
  return Exit::delivery_limit;
}

}  // namespace

Queue::Queue(Runtime& runtime, VirtualHost& vhost, method::QueueDeclare declaration, Table policy, Storage storage)
    : runtime_(runtime),
      id_(runtime.queue_count++),
      type_(queue_type_of(declaration)),
      storage_(storage),
      vhost_(vhost),
      declaration_(std::move(declaration)),
      policy_(std::move(policy)) {
  settings_ = current_settings();
}

void Queue::check_subscribe(const method::Consume& /*method*/, bool /*has_global_prefetch*/) const {
  Queue::check_get();
}

void Queue::check_get() const {
  throw AmqpError(ReplyCode::not_implemented, "brokersim does not model reading from '" + name() + "'");
}

QueueSettings Queue::current_settings() const {
  return resolve_settings(type_, declaration_.arguments, policy_, runtime_.limits);
}

bool Queue::asks_for_at_least_once() const {
  const auto argument = find_as<std::string>(declaration_.arguments, "x-dead-letter-strategy");
  return (argument ? argument : find_as<std::string>(policy_, "dead-letter-strategy")) == "at-least-once";
}

void Queue::set_policy(Table definition) {
  if (definition != policy_) {
    policy_ = std::move(definition);
    runtime_.post(node_, *this, {.kind = Command::Kind::reconfigure});
  }
}

void Queue::destroy(Exit exit) {
  deleted_ = true;
  for_each_copy([&](const Entry& entry, Place place) {
    leave(entry.message, place == Place::arriving_guarded ? Exit::released : exit);
  });
  dismantle();
}

// RabbitMQ confirms what was on its way to a queue that is deleted.
void Queue::receive_when_absent(const Command& command) {
  if (command.kind == Command::Kind::enqueue && deleted_) {
    leave(command.message, Exit::queue_deleted, command.guard());
    confirm(command);
  } else if (command.kind == Command::Kind::enqueue) {
    refuse(command, Exit::queue_down);
  } else if (command.kind == Command::Kind::subscribe) {
    channel_of(command).cancel_by_broker(*command.consumer);
  } else if (command.kind == Command::Kind::get) {
    channel_of(command).send({.method = Frame::Method::get_empty});
  }
}

void Queue::refuse(const Command& enqueue, Exit exit) {
  leave(enqueue.message, exit, enqueue.guard());
  if (enqueue.number != 0) {
    enqueue.sender->refused(enqueue.number, *this);
  }
}

Exit Queue::dead_letter(const Message& message, DeathReason reason, std::uint32_t failures) {
  if (!settings_.dead_letters) {
    return dropped_for(reason);
  }
  Message letter = message;
  letter.content = &message.content->dead_lettered(name(), reason, *settings_.dead_letters,
                                                   std::max(failures, message.content->earlier_failures()),
                                                   runtime_.limits.continues_published_deaths, runtime_.now);
  const Route& route = vhost_.route(*letter.content);
  if (route.entrance == Route::Entrance::missing) {
    return Exit::dead_letter_exchange_missing;
  }
  runtime_.host.observe({.kind = Observation::Kind::dead_lettered, .reason = reason, .message = letter, .queue = this});
  announce_reroute(message, *letter.content, route);
  Exit exit = route.queues.empty() ? Exit::dead_letter_unroutable : Exit::dead_letter_cycle;
  for (Queue* target : route.queues) {
    if (!letter.content->would_cycle_into(target->name())) {
      forward(letter, *target);
      exit = target == this || exit == Exit::handed_back ? Exit::handed_back : Exit::handed_on;
    }
  }
  return exit;
}

void Queue::forward(const Message& message, Queue& target) {
  target.observe(Observation::Kind::forwarded, message);
  runtime_.post(node_, target, {.kind = Command::Kind::enqueue, .message = message});
}

void Queue::expire() {
  statistics_.expired = true;
  vhost_.delete_queue(*this);
}

Channel& Queue::channel_of(const Command& command) { return static_cast<Channel&>(*command.sender); }

}  // namespace brokersim::core
