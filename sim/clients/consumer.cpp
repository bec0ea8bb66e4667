#include "sim/clients/consumer.hpp"

#include <utility>

#include "sim/scenario/install.hpp"

namespace brokersim {

using core::method::Outcome;

Consumer::Consumer(BrokerNode& node, const ConsumerSpec& spec, int index, std::uint64_t& futile_calls)
    : Client(node, spec),
      spec_(spec),
      index_(index),
      queue_(vhost_.find_queue(spec.queue)),
      account_(node.accounts().of(*queue_)),
      futile_calls_(futile_calls),
      call_timer_(engine_, Callback::to<&Consumer::on_call_over>(this)) {}

const Consumer::Behaviour& Consumer::behaviour_for(std::uint32_t kind) {
  if (kind >= behaviours_.size()) [[unlikely]] {
    behaviours_.resize(kind + 1);
  }
  std::optional<Behaviour>& behaviour = behaviours_[kind];
  if (!behaviour) [[unlikely]] {
    const TraceNames& names = ledger_.names();
    const std::string& class_name = names.classes[static_cast<std::size_t>(ledger_.kind(kind).class_name)];
    const HandlerSpec& handler = spec_.handler_for(class_name);
    behaviour = {&handler, dice_.with(names.publishers[ledger_.kind(kind).publisher]),
                 spec_.ack == AckMode::after_handler, true};
    // A rival that succeeds, or that settles a failure in another way, may end the loop.
    for (const ConsumerSpec& other : node_.scenario().consumers) {
      if (other.queue == spec_.queue && other.vhost == spec_.vhost) {
        const HandlerSpec& rival = other.handler_for(class_name);
        behaviour->always_fails &= rival.failure_rate == 1 && other.ack == spec_.ack &&
                                   outcome_of(rival.on_failure) == outcome_of(handler.on_failure);
        behaviour->always_times_out &= always_times_out(other, rival);
      }
    }
  }
  return *behaviour;
}

void Consumer::on_connected() {
  node_.broker().administer(now(), [&] { queue_ = &restore_queue(node_.scenario().topology, vhost_, spec_.queue); });
  if (queue_->storage() == core::Queue::Storage::none) {
    return;
  }
  socket_->consume_from(*queue_);
  socket_->set_up(core::method::Qos{.prefetch_count = spec_.prefetch});
  socket_->set_up(core::method::Consume{.queue = spec_.queue,
                                        .consumer_tag = "c",
                                        .no_ack = spec_.ack == AckMode::no_ack,
                                        .arguments = {{"x-priority", {spec_.priority}}}});
}

void Consumer::on_reply(const Reply& reply) {
  statistics_.first_delivery_at = std::min(statistics_.first_delivery_at, now());
  ledger_.note(Event::delivered, reply.message.ticket, account_, index_);
  buffer_.push({reply, socket_});
  if (spec_.has_unbounded_buffer) {
    socket_->mark_read(reply);
  }
  work();
}

void Consumer::on_undelivered(const Reply& reply) {
  if (spec_.ack == AckMode::no_ack) {
    ledger_.drop(reply.message.ticket, account_, Cause::auto_ack, index_);
  }
  ledger_.release(reply.message.ticket);
}

void Consumer::work() {
  while (!running_ && !buffer_.empty()) {
    start_call();
  }
}

void Consumer::start_call() {
  running_ = buffer_.pop();
  const Ticket ticket = running_->reply.message.ticket;
  if (running_->socket != nullptr && !spec_.has_unbounded_buffer) {
    running_->socket->mark_read(running_->reply);
  }
  if (spec_.ack == AckMode::before_handler) {
    settle(Outcome::ack);
  }
  ++statistics_.calls;
  const Record& record = ledger_[ticket];
  const Behaviour& behaviour = behaviour_for(record.kind);
  call_dice_ = behaviour.dice.with(record.number).with(ledger_.debt(ticket, account_).calls++);
  if (const Time time = behaviour.handler->time.draw(call_dice_); time > 0) {
    call_timer_.set(now() + time);
  } else {
    finish_call();
  }
}

void Consumer::on_call_over() {
  finish_call();
  work();
}

void Consumer::finish_call() {
  constexpr std::uint64_t failure_draw = 1U << 20U;
  const Ticket ticket = running_->reply.message.ticket;
  const Record& record = ledger_[ticket];
  const Behaviour& behaviour = behaviour_for(record.kind);
  const HandlerSpec& handler = *behaviour.handler;
  statistics_.last_finished_at = now();

  const bool is_futile =
      behaviour.always_times_out ? requeues_to_the_end() : behaviour.always_fails && comes_back_for_ever(handler);
  ledger_.debt(ticket, account_).is_looping = is_futile;
  if (handler.failure_rate > 0 && call_dice_.with(failure_draw).unit() < handler.failure_rate) {
    ++statistics_.failures;
    ledger_.fail(ticket, account_, index_, handler.fails_after_effect);
    settle_failure(handler);
  } else {
    ++statistics_.successes;
    if (ledger_.succeed(ticket, account_, index_)) {
      ++statistics_.processed;
      statistics_.latency.add(now() - record.produced_at);
    }
    if (spec_.ack == AckMode::after_handler) {
      settle(Outcome::ack);
    } else if (spec_.ack == AckMode::never) {
      hold();
    }
  }
  futile_calls_ = is_futile ? futile_calls_ + 1 : 0;
  own_futile_calls_ = is_futile ? own_futile_calls_ + 1 : 0;
  running_.reset();
  ledger_.release(ticket);
}

void Consumer::settle_failure(const HandlerSpec& handler) {
  const Ticket ticket = running_->reply.message.ticket;
  if (spec_.ack == AckMode::no_ack || spec_.ack == AckMode::before_handler) {
    ledger_.drop(ticket, account_, unfinished_cause(), index_);
  } else if (spec_.ack == AckMode::never || handler.on_failure == OnFailure::hold) {
    hold();
  } else {
    if (handler.on_failure == OnFailure::ack && running_->socket != nullptr) {
      ledger_.drop(ticket, account_, Cause::failure_acked, index_);
    }
    settle(*outcome_of(handler.on_failure));
  }
}

std::optional<Outcome> Consumer::outcome_of(OnFailure reaction) {
  switch (reaction) {
    case OnFailure::reject:
    case OnFailure::nack: return Outcome::discard;
    case OnFailure::reject_requeue:
    case OnFailure::nack_requeue: return Outcome::requeue;
    case OnFailure::ack: return Outcome::ack;
    default: return std::nullopt;
  }
}

bool Consumer::comes_back_for_ever(const HandlerSpec& handler) const {
  const core::Content& content = *running_->reply.message.content;
  if (outcome_of(handler.on_failure) == Outcome::requeue) {
    return requeues_to_the_end();
  }
  // It has been round twice, so the way back does not depend on anything that changes from lap to lap.
  return outcome_of(handler.on_failure) == Outcome::discard && content.rejections_in(queue_->name()) >= 2;
}

// A TTL that outlasts the run ends nothing within it.
bool Consumer::requeues_to_the_end() const {
  const core::Message& message = running_->reply.message;
  const Time ttl = std::min(queue_->settings().message_ttl, message.content->ttl());
  return queue_->settings().delivery_limit == core::unlimited &&
         ttl >= node_.scenario().duration - ledger_[message.ticket].produced_at;
}

// The broker looks for the timeout once a minute.
bool Consumer::always_times_out(const ConsumerSpec& spec, const HandlerSpec& handler) const {
  return spec.ack == AckMode::after_handler && handler.time.is_constant() &&
         handler.time.center > queue_->settings().consumer_timeout + minute;
}

void Consumer::settle(Outcome outcome) {
  if (running_->socket != nullptr) {
    running_->socket->send({.kind = Request::Kind::settle, .outcome = outcome, .tag = running_->reply.tag});
  }
}

void Consumer::hold() {
  if (running_->socket != nullptr) {
    held_.push_back(running_->reply.message.ticket);
    ledger_.hold(held_.back());
  }
}

void Consumer::drop_buffer() {
  while (!buffer_.empty()) {
    on_undelivered(buffer_.pop().reply);
  }
}

void Consumer::drop_held() {
  for (const Ticket ticket : std::exchange(held_, {})) {
    ledger_.release(ticket);
  }
}

// The running call goes on. Deliveries that wait for it are dropped if the broker has requeued them anyway, or if
// they were in a socket that was reset.
void Consumer::on_disconnected(bool is_reset) {
  drop_held();
  if (running_) {
    running_->socket = nullptr;
  }
  if (spec_.ack != AckMode::no_ack) {
    drop_buffer();
    return;
  }
  buffer_.erase_if([&](Delivery& delivery) {
    const bool is_lost = std::exchange(delivery.socket, nullptr) != nullptr && is_reset && !spec_.has_unbounded_buffer;
    if (is_lost) {
      on_undelivered(delivery.reply);
    }
    return is_lost;
  });
}

void Consumer::crash(Time downtime) {
  if (running_) {
    const Ticket ticket = running_->reply.message.ticket;
    if (spec_.ack == AckMode::no_ack || spec_.ack == AckMode::before_handler) {
      ledger_.drop(ticket, account_, unfinished_cause(), index_);
    }
    running_.reset();
    call_timer_.cancel();
    ledger_.release(ticket);
  }
  drop_buffer();
  drop_held();
  hang_up(downtime);
}

bool Consumer::is_jammed() const {
  return spec_.prefetch > 0 &&
         (held_.size() >= spec_.prefetch || own_futile_calls_ >= 3 * std::uint64_t{spec_.prefetch});
}

void Consumer::add_exposure(Exposure& exposure) const {
  std::size_t unhandled = 0;
  for_each_unhandled([&](Ticket /*ticket*/) { ++unhandled; });
  exposure.deliveries += std::max(unhandled, socket_ != nullptr ? socket_->unacked() : 0);
}

void Consumer::for_each_unhandled(const std::function<void(Ticket)>& visit) const {
  if (running_) {
    visit(running_->reply.message.ticket);
  }
  buffer_.for_each([&](const Delivery& delivery) { visit(delivery.reply.message.ticket); });
  if (socket_ != nullptr) {
    socket_->for_each_reply([&](const Reply& reply) {
      if (reply.has_message()) {
        visit(reply.message.ticket);
      }
    });
  }
}

}  // namespace brokersim
