// The consumer timeout: a tick that closes the channel or, from 4.3 on, a deadline for each delivery.

#include <algorithm>

#include "core/channel/channel.hpp"

namespace brokersim::core {
namespace {

AmqpError timeout_error() { return {ReplyCode::precondition_failed, "delivery acknowledgement timed out"}; }

}  // namespace

Time Channel::first_tick_after(Time time) const {
  if (runtime_.limits.times_out_each_delivery) {
    return shortest_timeout_ == never ? never : time + shortest_timeout_;
  }
  const Time tick_interval = runtime_.limits.channel_tick_interval;
  return opened_at_ + ((time - opened_at_) / tick_interval + 1) * tick_interval;
}

Time Channel::timeout_due() const {
  if (runtime_.limits.times_out_each_delivery) {
    Time earliest = never;
    unacked_.for_each(
        [&](std::uint64_t /*tag*/, const Unacked& each) { earliest = std::min(earliest, deadline_of(each)); });
    return earliest;
  }
  if (unacked_.empty()) {
    return never;
  }
  // The channel checks only its oldest delivery.
  const Unacked& oldest = unacked_.first();
  const Time timeout =
      oldest.queue->deleted() ? runtime_.limits.consumer_timeout : oldest.queue->settings().consumer_timeout;
  return first_tick_after(oldest.delivered_at + timeout);
}

void Channel::check_consumer_timeout() {
  if (runtime_.limits.times_out_each_delivery) {
    time_out_deliveries();
  } else if (timeout_due() <= runtime_.now) {
    fail(timeout_error());
  } else if (!unacked_.empty()) {
    tick_timer_.set(first_tick_after(runtime_.now), BrokerTimer::Urgency::housekeeping);
  }
}

// The queue's clock counts whole milliseconds.
Time Channel::deadline_of(const Unacked& delivery) {
  const Time timeout =
      delivery.consumer != nullptr ? delivery.consumer->timeout : delivery.queue->settings().consumer_timeout;
  if (timeout == never || delivery.delivered_at == never || delivery.queue->deleted()) {
    return never;
  }
  return ((delivery.delivered_at + timeout) / millisecond + 1) * millisecond;
}

void Channel::note_timeout(Time timeout) {
  if (runtime_.limits.times_out_each_delivery && timeout < shortest_timeout_) {
    shortest_timeout_ = std::max(timeout, millisecond);
    tick_timer_.set(std::min(tick_timer_.due(), first_tick_after(runtime_.now)), BrokerTimer::Urgency::housekeeping);
  }
}

// The client is told that the consumer is cancelled, but the channel keeps the consumer and its delivery tags.
void Channel::time_out_deliveries() {
  std::vector<Unacked> late;
  unacked_.for_each([&](std::uint64_t /*tag*/, const Unacked& each) {
    if (deadline_of(each) <= runtime_.now) {
      late.push_back(each);
    }
  });
  const auto age = [](const Unacked& of) { return of.consumer != nullptr ? of.consumer->seniority : unlimited; };
  std::stable_sort(late.begin(), late.end(), [&](const Unacked& left, const Unacked& right) {
    return std::pair(left.queue->id(), age(left)) < std::pair(right.queue->id(), age(right));
  });
  bool must_close = false;
  for (auto each = late.begin(); each != late.end(); ++each) {
    unacked_.find(each->tag)->delivered_at = never;
    const bool is_subscribed = each->consumer != nullptr && each->consumer->subscribed;
    const bool more = is_subscribed && each + 1 != late.end() && (each + 1)->consumer == each->consumer;
    post(*each->queue, {.kind = Command::Kind::time_out, .more = more, .number = each->number, .sender = this});
    if (is_subscribed && !more) {
      send({.method = Frame::Method::cancel, .text = each->consumer->tag});
    }
    must_close |= !is_subscribed;
  }
  if (must_close) {
    fail(timeout_error());
  } else if (const Time due = timeout_due(); due != never) {
    tick_timer_.set(std::min(due, first_tick_after(runtime_.now)), BrokerTimer::Urgency::housekeeping);
  }
}

}  // namespace brokersim::core
