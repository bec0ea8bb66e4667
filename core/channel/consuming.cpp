#include <algorithm>
#include <tuple>
#include <utility>

#include "core/channel/channel.hpp"

namespace brokersim::core {

void Channel::handle(const method::Qos& method) {
  if (method.prefetch_size != 0) {
    throw AmqpError(ReplyCode::not_implemented, "prefetch_size!=0");
  }
  if (global_prefetch_ == 0) {
    global_volume_ = static_cast<std::int64_t>(unacked_.size());
  }
  // Setting the prefetch for consumers also lifts the channel's global prefetch.
  const bool is_global = method.global && runtime_.limits.permits_global_prefetch;
  global_prefetch_ = is_global ? method.prefetch_count : 0;
  if (!is_global) {
    consumer_prefetch_ = method.prefetch_count;
  }
  reply(Frame::Method::qos_ok);
  resume_deliveries();
}

Consumer* Channel::find_consumer(const std::string& tag) const {
  for (const auto& consumer : consumers_) {
    if (consumer->subscribed && consumer->tag == tag) {
      return consumer.get();
    }
  }
  return nullptr;
}

void Channel::handle(const method::Consume& method) {
  if (find_consumer(method.consumer_tag) != nullptr) {
    throw AmqpError(ReplyCode::not_allowed, "attempt to reuse consumer tag '" + method.consumer_tag + "'");
  }
  Queue& queue = accessible_queue(method.queue);
  const auto priority = find_as<std::int64_t>(method.arguments, "x-priority");
  if (!priority && method.arguments.contains("x-priority")) {
    throw AmqpError(ReplyCode::precondition_failed, "invalid arg 'x-priority': expected an integer");
  }
  for (const char* key : {"x-stream-offset", "x-stream-filter", "x-stream-match-unfiltered"}) {
    if (method.arguments.contains(key) && queue.type() != QueueType::stream) {
      throw AmqpError(ReplyCode::precondition_failed,
                      std::string("invalid arg '") + key + "' for a queue that is no stream");
    }
  }
  const auto timeout = find_as<std::int64_t>(method.arguments, "x-consumer-timeout");
  const bool has_own_timeout =
      runtime_.limits.times_out_each_delivery && method.arguments.contains("x-consumer-timeout");
  if (has_own_timeout && (queue.type() != QueueType::quorum || timeout.value_or(-1) < 0)) {
    throw AmqpError(ReplyCode::precondition_failed,
                    "invalid arg 'x-consumer-timeout': it needs a quorum queue and milliseconds");
  }
  queue.check_subscribe(method, global_prefetch_ != 0);

  // Queues know a consumer by its tag, so a consumer that reuses a tag takes over its unsettled deliveries.
  const std::string tag =
      method.consumer_tag.empty() ? "amq.ctag-" + std::to_string(++runtime_.generated_names) : method.consumer_tag;
  const auto earlier = std::find_if(consumers_.begin(), consumers_.end(),
                                    [&](const auto& other) { return other->tag == tag && other->queue == &queue; });
  Consumer& consumer = earlier != consumers_.end() ? **earlier : *consumers_.emplace_back(std::make_unique<Consumer>());
  consumer.channel = this;
  consumer.queue = &queue;
  consumer.tag = tag;
  consumer.priority = priority.value_or(0);
  consumer.timeout = has_own_timeout ? from_milliseconds(timeout.value_or(0)) : queue.settings().consumer_timeout;
  note_timeout(consumer.timeout);
  consumer.prefetch = consumer_prefetch_;
  consumer.no_ack = method.no_ack;
  consumer.exclusive = method.exclusive;
  consumer.subscribed = true;

  if (!method.no_wait) {
    send({.method = Frame::Method::consume_ok, .text = tag});
  }
  remember(queue);
  knows_delegates_ |= queue.storage() == Queue::Storage::index && queue.node() != connection_.node;
  post(queue, {.kind = Command::Kind::subscribe, .sender = this, .consumer = &consumer});
}

void Channel::handle(const method::Cancel& method) {
  if (!method.no_wait) {
    send({.method = Frame::Method::cancel_ok, .text = method.consumer_tag});
  }
  if (Consumer* consumer = find_consumer(method.consumer_tag)) {
    consumer->subscribed = false;
    post(*consumer->queue, {.kind = Command::Kind::cancel, .sender = this, .consumer = consumer});
  }
}

void Channel::cancel_by_broker(Consumer& consumer) {
  if (std::exchange(consumer.subscribed, false)) {
    send({.method = Frame::Method::cancel, .text = consumer.tag});
  }
}

void Channel::handle(const method::Get& method) {
  Queue& queue = accessible_queue(method.queue);
  queue.check_get();
  note_timeout(queue.settings().consumer_timeout);
  remember(queue);
  post(queue, {.kind = Command::Kind::get, .silent = method.no_ack, .number = next_tag_, .sender = this});
}

bool Channel::reserve_delivery(const Consumer& consumer) {
  const bool is_limited = global_prefetch_ != 0;
  if (!is_open_ || !connection_.is_writable || (consumer.is_cut_off && !has_room_in_transit(consumer)) ||
      (is_limited && global_volume_ >= global_prefetch_)) {
    hold_back(*consumer.queue);
    return false;
  }
  global_volume_ += is_limited && !consumer.no_ack ? 1 : 0;
  return true;
}

void Channel::hold_back(Queue& queue) {
  if (std::find(held_back_.begin(), held_back_.end(), &queue) == held_back_.end()) {
    held_back_.push_back(&queue);
  }
}

void Channel::resume_deliveries() {
  if (global_prefetch_ == 0 || global_volume_ < global_prefetch_) {
    // RabbitMQ wakes the queues in a random order, so that none starves the others. Here they take turns.
    if (global_prefetch_ != 0 && !held_back_.empty()) {
      std::rotate(held_back_.begin(), held_back_.begin() + 1, held_back_.end());
    }
    for (Queue* queue : held_back_) {
      post(*queue, {.kind = Command::Kind::resume, .sender = this});
    }
    held_back_.clear();
  }
}

std::uint64_t Channel::record_delivery(Queue& queue, Consumer* consumer, std::uint64_t number) {
  if (number != 0 && is_open_) {
    unacked_.append(next_tag_, {next_tag_, &queue, consumer, number, runtime_.now});
    if (tick_timer_.due() == never) [[unlikely]] {
      tick_timer_.set(first_tick_after(runtime_.now), BrokerTimer::Urgency::housekeeping);
    }
  }
  return next_tag_++;
}

void Channel::deliver(Consumer& consumer, const Delivery& delivery) {
  if (consumer.is_cut_off && is_open_) [[unlikely]] {
    keep_in_transit(consumer, delivery);
    return;
  }
  send({.method = Frame::Method::deliver,
        .redelivered = delivery.redelivered,
        .no_ack = consumer.no_ack,
        .delivery_count = delivery.delivery_count,
        .acquired_count = delivery.acquired_count,
        .tag = record_delivery(*consumer.queue, &consumer, consumer.no_ack ? 0 : delivery.number),
        .message = delivery.message,
        .queue = consumer.queue,
        .text = consumer.tag});
  // A quorum queue always needs acknowledgements, so the channel sends them for a no-ack consumer.
  if (consumer.no_ack && delivery.number != 0 && is_open_) {
    post(*consumer.queue, {.kind = Command::Kind::settle, .silent = true, .number = delivery.number, .sender = this});
  }
}

void Channel::answer_get(Queue& queue, const Delivery& delivery, std::uint64_t message_count) {
  send({.method = Frame::Method::get_ok,
        .redelivered = delivery.redelivered,
        .no_ack = delivery.number == 0,
        .delivery_count = delivery.delivery_count,
        .acquired_count = delivery.acquired_count,
        .tag = record_delivery(queue, nullptr, delivery.number),
        .message_count = message_count,
        .message = delivery.message,
        .queue = &queue});
}

void Channel::collect(std::uint64_t tag, bool multiple) {
  collected_.clear();
  const bool everything = tag == 0 && multiple;
  if (!everything && unacked_.find(tag) == nullptr) {
    throw AmqpError(ReplyCode::precondition_failed, "unknown delivery tag " + std::to_string(tag));
  }
  if (!multiple) {
    collected_.push_back(*unacked_.take(tag));
  }
  while (multiple && !unacked_.empty() && (everything || unacked_.first_key() <= tag)) {
    collected_.push_back(unacked_.take_first());
  }
}

void Channel::handle(const method::Settle& method) {
  if (!method.multiple && !transaction_) [[likely]] {
    if (const std::optional<Unacked> delivery = unacked_.take(method.delivery_tag)) {
      settle_in_order({&*delivery, 1}, method.outcome, method.is_reject);
      return;
    }
  }
  settle_collected(method);
}

void Channel::settle_collected(const method::Settle& method) {
  collect(method.delivery_tag, method.multiple);
  if (!transaction_) {
    settle(collected_, method.outcome, method.is_reject);
    return;
  }
  std::vector<Transaction::Settlement>& settlements = transaction_->settlements;
  if (settlements.empty() || settlements.back().outcome != method.outcome ||
      settlements.back().is_reject != method.is_reject) {
    settlements.push_back({method.outcome, method.is_reject, {}});
  }
  std::vector<Unacked>& deliveries = settlements.back().deliveries;
  deliveries.insert(deliveries.end(), collected_.begin(), collected_.end());
}

void Channel::handle(const method::Recover& method) {
  if (!method.requeue) {
    throw AmqpError(ReplyCode::not_implemented, "requeue=false");
  }
  collect(0, true);
  reply(Frame::Method::recover_ok);
  settle(collected_, method::Outcome::requeue);
}

// Queues get the deliveries in groups: by queue name, then each get alone, then each consumer by its tag.
void Channel::settle(std::vector<Unacked>& deliveries, method::Outcome outcome, bool is_reject) {
  if (deliveries.size() > 1) {
    const auto rank = [](const Unacked& of) {
      const bool is_get = of.consumer == nullptr;
      return std::tuple(std::string_view(of.queue->name()), !is_get, is_get ? std::string_view() : of.consumer->tag,
                        of.tag);
    };
    std::sort(deliveries.begin(), deliveries.end(),
              [&](const Unacked& left, const Unacked& right) { return rank(left) < rank(right); });
  }
  settle_in_order(deliveries, outcome, is_reject);
}

void Channel::settle_in_order(std::span<const Unacked> deliveries, method::Outcome outcome, bool is_reject) {
  for (std::size_t index = 0; index < deliveries.size(); ++index) {
    const Unacked& delivery = deliveries[index];
    const bool more = delivery.consumer != nullptr && index + 1 < deliveries.size() &&
                      deliveries[index + 1].consumer == delivery.consumer;
    post(*delivery.queue, {.kind = Command::Kind::settle,
                           .outcome = outcome,
                           .is_reject = is_reject,
                           .more = more,
                           .number = delivery.number,
                           .sender = this,
                           .consumer = delivery.consumer});
  }
  if (global_prefetch_ != 0) {
    if (global_volume_ != 0) {
      global_volume_ -= std::count_if(deliveries.begin(), deliveries.end(),
                                      [](const Unacked& delivery) { return delivery.consumer != nullptr; });
    }
    resume_deliveries();
  }
}

}  // namespace brokersim::core
