#include "core/queue/quorum_queue.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/channel/channel.hpp"

namespace brokersim::core {

using Kind = Observation::Kind;
using method::Outcome;

QuorumQueue::QuorumQueue(Runtime& runtime, VirtualHost& vhost, method::QueueDeclare declaration, Table policy)
    : Queue(runtime, vhost, std::move(declaration), std::move(policy), Storage::log),
      consumers_(settings_.single_active_consumer),
      dead_letters_(runtime, *this, Callback::to<&QuorumQueue::advance>(this)),
      ttl_alarm_(runtime, Callback::to<&QuorumQueue::advance>(this)),
      unused_alarm_(runtime, Callback::to<&QuorumQueue::expire>(this)) {}

// A get that is not settled counts as a consumer, and one that stands by does not.
std::uint32_t QuorumQueue::consumer_count() const {
  return static_cast<std::uint32_t>(consumers_.attached().size()) + open_gets_;
}

void QuorumQueue::for_each_copy(const CopyVisitor& visit) const {
  backlog_.for_each([&](const Entry& entry) { visit(entry, Place::ready); });
  checkouts_.for_each([&](std::uint64_t /*number*/, const Checkout& held) { visit(held.entry, Place::unacked); });
  dead_letters_.for_each_copy(visit);
  log_.for_each([&](const Command& command) {
    if (command.kind == Command::Kind::enqueue) {
      visit({command.message, 0, never, 0, 0}, command.guarded ? Place::arriving_guarded : Place::arriving);
    }
  });
}

void QuorumQueue::check_subscribe(const method::Consume& /*method*/, bool has_global_prefetch) const {
  if (has_global_prefetch) {
    throw AmqpError(ReplyCode::not_implemented, "queue '" + name() + "' does not support global qos");
  }
}

void QuorumQueue::check_get() const {
  if (settings_.single_active_consumer) {
    throw AmqpError(
        ReplyCode::resource_locked,
        "basic.get is not supported by quorum queues with single active consumer, such as '" + name() + "'");
  }
}

void QuorumQueue::check_delete(const method::QueueDelete& method) const {
  if (method.if_unused || method.if_empty) {
    throw AmqpError(ReplyCode::not_implemented,
                    "cannot delete queue '" + name() + "': quorum queues support neither if-unused nor if-empty");
  }
}

void QuorumQueue::handle(const Command& command) {
  // A dead letter that is sent at most once needs a leader to take it, and a node that starts has none yet.
  if ((runtime_.is_starting || is_leaderless_) && command.kind == Command::Kind::enqueue && command.sender == nullptr)
      [[unlikely]] {
    refuse(command);
    return;
  }
  if (command.kind == Command::Kind::enqueue && command.sender != nullptr &&
      !senders_.admit(*command.sender, settings_.overflow == Overflow::reject_publish && is_over_limit())) {
    refuse(command);
    return;
  }
  log_.push(command);
  if (!command.more) {
    runtime_.host.write(*this, {applied_ + log_.size(), 0}, command.kind == Command::Kind::enqueue);
  }
}

void QuorumQueue::written(Position position) {
  while (applied_ < position.entries && !log_.empty()) {
    ++applied_;
    apply(log_.pop());
  }
}

void QuorumQueue::apply(const Command& command) {
  switch (command.kind) {
    case Command::Kind::enqueue: enqueue(command); return;
    case Command::Kind::settle: settle(command); return;
    case Command::Kind::get: get(command); return;
    case Command::Kind::purge: purge(command); return;
    case Command::Kind::subscribe:
      statistics_.had_consumers = true;
      consumers_.add(*command.consumer);
      note_activity();
      break;
    case Command::Kind::cancel:
      consumers_.cancel(*command.consumer);
      note_activity();
      break;
    case Command::Kind::channel_down: channel_down(channel_of(command)); break;
    case Command::Kind::reconfigure: configure(); break;
    case Command::Kind::resume:
      for (Consumer* consumer : std::vector(consumers_.attached())) {
        consumers_.review(*consumer);
      }
      break;
  }
  consumers_.elect();
  advance();
}

void QuorumQueue::enqueue(const Command& command) {
  const Message& message = command.message;
  constexpr std::uint8_t highest_normal_priority = 4;
  // A TTL of 0 lasts a millisecond here, which gives a waiting consumer its chance.
  const Time expiry = std::max(expiry_of(message), runtime_.now + millisecond);
  observe(Kind::enqueued, message, command.guard());
  backlog_.append({message, next_sequence_++, expiry, 0, message.content->earlier_failures()},
                  message.content->priority() > highest_normal_priority);
  advance();
  if (command.sender != nullptr) {
    senders_.applied(*command.sender);
    confirm(command);
  }
}

void QuorumQueue::settle(const Command& command) {
  auto held = checkouts_.take(command.number);
  if (!held) {
    return;
  }
  release(*held);
  const bool goes_to_back = command.outcome == Outcome::requeue && settings_.delivery_limit == unlimited;
  if (command.outcome == Outcome::ack) {
    leave(held->entry.message, command.silent ? Exit::sent_without_ack : Exit::acknowledged);
  } else if (command.outcome == Outcome::discard) {
    ++held->entry.failures;
    discard(held->entry, DeathReason::rejected);
  } else if (goes_to_back) {
    requeue_at_back(*held);
  } else {
    give_back(held->entry, false);
  }
  if (command.more && !goes_to_back) {
    return;
  }
  if (held->consumer != nullptr) {
    consumers_.review(*held->consumer);
  }
  if (consumer_count() == 0) {
    note_activity();
  }
  consumers_.elect();
  advance();
}

void QuorumQueue::release(const Checkout& held) {
  if (held.consumer != nullptr) {
    QuorumConsumers::refund(*held.consumer);
  } else {
    --open_gets_;
  }
}

// Without a delivery limit, the message is written again so that it does not pin the log. It loses its priority.
void QuorumQueue::requeue_at_back(const Checkout& held) {
  Entry entry = held.entry;
  ++entry.returns;
  entry.sequence = next_sequence_++;
  observe(Kind::requeued, entry.message);
  backlog_.append(entry, false);
}

bool QuorumQueue::give_back(Entry entry, bool consumer_failed) {
  entry.failures += consumer_failed ? 1 : 0;
  if (++entry.returns > settings_.delivery_limit) {
    discard(entry, DeathReason::delivery_limit);
    return false;
  }
  observe(Kind::requeued, entry.message);
  backlog_.put_back(entry);
  return true;
}

void QuorumQueue::discard(const Entry& entry, DeathReason reason) {
  if (settings_.at_least_once) {
    dead_letters_.take(entry, reason);
  } else {
    leave(entry.message, dead_letter(entry.message, reason, entry.failures));
  }
}

Delivery QuorumQueue::delivery_of(const Entry& entry, std::uint64_t number) {
  const std::uint32_t count = entry.returns > 0 ? entry.returns : entry.failures;
  return {entry.message, number, count > 0, count};
}

void QuorumQueue::get(const Command& command) {
  Channel& channel = channel_of(command);
  drop_expired();
  if (backlog_.empty()) {
    channel.send({.method = Frame::Method::get_empty});
  } else if (const Entry entry = backlog_.pop(); command.silent) {
    drop_expired();
    channel.answer_get(*this, delivery_of(entry, 0), backlog_.size());
    leave(entry.message, Exit::sent_without_ack);
  } else {
    ++open_gets_;
    checkouts_.append(next_checkout_, {entry, &channel, nullptr, command.number});
    channel.answer_get(*this, delivery_of(entry, next_checkout_++), backlog_.size());
  }
  note_activity();
  advance();
}

void QuorumQueue::purge(const Command& command) {
  if (!command.silent) {
    channel_of(command).send({.method = Frame::Method::queue_purge_ok, .message_count = backlog_.size()});
  }
  backlog_.for_each([&](const Entry& entry) { leave(entry.message, Exit::purged); });
  backlog_ = {};
  advance();
}

void QuorumQueue::channel_down(const Channel& channel) {
  // Consumer by consumer, the oldest first. Gets follow, in the alphabetical order of their tags.
  std::vector<std::tuple<std::uint64_t, std::string, std::uint64_t>> order;
  checkouts_.for_each([&](std::uint64_t number, const Checkout& held) {
    if (held.channel == &channel) {
      const bool is_get = held.consumer == nullptr;
      order.emplace_back(is_get ? unlimited : held.consumer->seniority, is_get ? std::to_string(held.get_tag) : "",
                         number);
    }
  });
  std::sort(order.begin(), order.end());

  const std::uint32_t consumers_before = consumer_count();
  consumers_.remove_waiting_of(channel);
  for (const auto& [seniority, tag, number] : order) {
    const Checkout held = *checkouts_.take(number);
    release(held);
    // As in RabbitMQ, a yielding consumer whose last message meets the delivery limit here goes back to standing by,
    // and so outlives its channel.
    if (!give_back(held.entry, true) && held.consumer != nullptr) {
      consumers_.review(*held.consumer);
    }
  }
  consumers_.remove_attached_of(channel);
  senders_.remove(channel);
  consumers_.elect();
  if (consumer_count() != consumers_before) {
    note_activity();
  }
}

void QuorumQueue::configure() {
  const QueueSettings old = std::exchange(settings_, current_settings());
  if (old.at_least_once && !settings_.at_least_once) {
    dead_letters_.for_each_copy([&](const Entry& entry, Place /*place*/) { leave(entry.message, Exit::purged); });
    dead_letters_.clear();
  }
  if (old.has_length_limit() && !settings_.has_length_limit()) {
    senders_.set_refusing(false);
  }
  note_activity();
}

/// Runs after every command: expires, delivers, forwards dead letters and only then looks at the length.
void QuorumQueue::advance() {
  for (drop_expired(); !backlog_.empty(); drop_expired()) {
    Consumer* consumer = consumers_.take_turn();
    if (consumer == nullptr) {
      break;
    }
    const Entry entry = backlog_.pop();
    checkouts_.append(next_checkout_, {entry, consumer->channel, consumer, 0});
    outgoing_.emplace_back(consumer, delivery_of(entry, next_checkout_++));
  }
  hand_out();
  dead_letters_.pump();
  if (settings_.has_length_limit()) {
    enforce_limit();
  } else {
    was_well_below_limit_ = false;
  }
  ttl_alarm_.set(backlog_.empty() ? never : std::max(backlog_.head().expiry, runtime_.now), Alarm::Urgency::work);
  record_depth(backlog_.size(), checkouts_.size());
}

// Consumer by consumer, which shows in the delivery tags when two share a channel.
void QuorumQueue::hand_out() {
  const auto by_seniority = [](const auto& left, const auto& right) {
    return left.first->seniority < right.first->seniority;
  };
  if (!std::is_sorted(outgoing_.begin(), outgoing_.end(), by_seniority)) {
    std::stable_sort(outgoing_.begin(), outgoing_.end(), by_seniority);
  }
  for (const auto& [consumer, delivery] : outgoing_) {
    consumer->channel->deliver(*consumer, delivery);
  }
  outgoing_.clear();
}

void QuorumQueue::drop_expired() {
  while (!backlog_.empty() && backlog_.head().expiry <= runtime_.now) {
    record_expiry(backlog_.head());
    discard(backlog_.pop(), DeathReason::expired);
  }
}

void QuorumQueue::enforce_limit() {
  if (settings_.overflow == Overflow::drop_head) {
    while (is_over_limit()) {
      discard(backlog_.pop(), DeathReason::maxlen);
    }
  } else if (is_over_limit()) {
    senders_.set_refusing(true);
  } else if (!was_well_below_limit_ && is_well_below_limit()) {
    senders_.set_refusing(false);
  }
  was_well_below_limit_ = is_well_below_limit();
}

bool QuorumQueue::is_over_limit() const {
  return backlog_.size() + dead_letters_.size() > settings_.max_length ||
         backlog_.bytes() + dead_letters_.bytes() > settings_.max_bytes;
}

bool QuorumQueue::is_well_below_limit() const {
  const auto within = [](std::uint64_t used, std::uint64_t limit) {
    constexpr double low_water = 0.8;
    return static_cast<double>(used) <= static_cast<double>(limit) * low_water;
  };
  return within(backlog_.size() + dead_letters_.size(), settings_.max_length) &&
         within(backlog_.bytes() + dead_letters_.bytes(), settings_.max_bytes);
}

// x-expires is checked on a tick, and declaring the queue again does not renew it.
void QuorumQueue::note_activity() {
  constexpr Time tick = 5 * second;
  Time due = never;
  if (settings_.expires != never && consumer_count() == 0 && consumers_.waiting().empty()) {
    due = started_at_ + ((runtime_.now + settings_.expires - started_at_) / tick + 1) * tick;
  }
  unused_alarm_.set(due, Alarm::Urgency::housekeeping);
}

void QuorumQueue::stop(std::optional<Position> surviving) {
  std::uint64_t position = applied_;
  log_.erase_if([&](const Command& command) {
    const bool lost = surviving && position++ >= surviving->entries;
    if (lost && command.kind == Command::Kind::enqueue) {
      leave(command.message, Exit::not_written, command.guard());
    }
    return lost;
  });
  applied_ = surviving ? position - log_.size() : applied_;
  senders_.clear();
  halt();
}

void QuorumQueue::halt() {
  dead_letters_.rewind();
  ttl_alarm_.clear();
  unused_alarm_.clear();
}

void QuorumQueue::set_leaderless(bool is_leaderless) {
  is_leaderless_ = is_leaderless;
  if (is_leaderless) {
    halt();
  } else {
    note_activity();
    advance();
  }
}

void QuorumQueue::drop_uncommitted(NodeId from) {
  for (std::size_t index = 0; index < log_.size(); ++index) {
    Command& command = log_[index];
    if (command.kind == Command::Kind::enqueue && !command.guarded &&
        (command.from == from || command.sender == nullptr)) {
      leave(command.message, Exit::not_written);
      // A command without effect keeps the positions of those behind it.
      command = {.kind = Command::Kind::resume};
    }
  }
}

void QuorumQueue::start() {
  started_at_ = runtime_.now;
  written({unlimited, 0});

  std::vector<const Channel*> channels;
  const auto note = [&](const Channel* channel) {
    if (std::find(channels.begin(), channels.end(), channel) == channels.end()) {
      channels.push_back(channel);
    }
  };
  checkouts_.for_each([&](std::uint64_t /*number*/, const Checkout& held) { note(held.channel); });
  for (const auto* group : {&consumers_.attached(), &consumers_.waiting()}) {
    for (const Consumer* consumer : *group) {
      note(consumer->channel);
    }
  }
  // It learns of their end one by one, and meanwhile delivers to those that it still thinks alive.
  std::sort(channels.begin(), channels.end(),
            [](const Channel* left, const Channel* right) { return left->id() < right->id(); });
  for (const Channel* channel : channels) {
    channel_down(*channel);
    advance();
  }
  note_activity();
  advance();
}

void QuorumQueue::dismantle() {
  for (const auto* group : {&consumers_.attached(), &consumers_.waiting()}) {
    for (Consumer* consumer : *group) {
      consumer->channel->cancel_by_broker(*consumer);
    }
  }
  while (!log_.empty()) {
    if (const Command command = log_.pop(); command.kind == Command::Kind::enqueue && command.sender != nullptr) {
      confirm(command);
    }
  }
  backlog_ = {};
  consumers_ = QuorumConsumers(false);
  senders_.clear();
  dead_letters_.clear();
  checkouts_.clear();
  open_gets_ = 0;
  ttl_alarm_.clear();
  unused_alarm_.clear();
}

}  // namespace brokersim::core
