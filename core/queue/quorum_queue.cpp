#include "core/queue/quorum_queue.hpp"

#include <algorithm>
#include <utility>

#include "core/channel/channel.hpp"

namespace brokersim::core {

using Kind = Observation::Kind;
using method::Outcome;

QuorumQueue::QuorumQueue(Runtime& runtime, VirtualHost& vhost, method::QueueDeclare declaration, Table policy)
    : Queue(runtime, vhost, std::move(declaration), std::move(policy), Storage::log),
      consumers_(settings_.single_active_consumer, runtime.limits.single_consumer_yields),
      delays_(runtime.limits),
      dead_letters_(runtime, *this, Callback::to<&QuorumQueue::advance>(this)),
      wake_timer_(runtime, Callback::to<&QuorumQueue::wake>(this)),
      backlog_(runtime.limits),
      unused_timer_(runtime, Callback::to<&QuorumQueue::expire>(this)) {}

std::uint64_t QuorumQueue::arriving() const {
  std::uint64_t count = 0;
  log_.for_each([&](const Command& command) { count += command.kind == Command::Kind::enqueue ? 1 : 0; });
  return count;
}

// An unsettled get counts as a consumer, and a consumer on standby does not.
std::uint32_t QuorumQueue::consumer_count() const {
  return static_cast<std::uint32_t>(consumers_.attached().size()) + open_gets_;
}

void QuorumQueue::for_each_copy(const CopyVisitor& visit) const {
  backlog_.for_each([&](const Entry& entry) { visit(entry, Place::ready); });
  checkouts_.for_each([&](std::uint64_t /*number*/, const Checkout& held) { visit(held.entry, Place::unacked); });
  delays_.for_each([&](const Entry& entry) { visit(entry, Place::ready); });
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
  if (command.kind == Command::Kind::enqueue && command.silent) [[unlikely]] {
    refuse(command, Exit::queue_down);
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
    case Command::Kind::time_out: time_out(command); return;
    case Command::Kind::get: get(command); return;
    case Command::Kind::purge: purge(command); return;
    case Command::Kind::subscribe:
      statistics_.had_consumers = true;
      forget_absence_of(channel_of(command));
      consumers_.add(*command.consumer);
      note_activity();
      break;
    case Command::Kind::cancel:
      consumers_.cancel(*command.consumer);
      note_activity();
      break;
    case Command::Kind::channel_down:
      command.silent ? suspect(channel_of(command)) : channel_down(channel_of(command));
      break;
    case Command::Kind::node_up: give_up_absentees(command.from); break;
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
  // A TTL of 0 lasts a millisecond here, which gives a waiting consumer its chance.
  const Time expiry = std::max(expiry_of(message), runtime_.now + millisecond);
  observe(Kind::enqueued, message, command.guard());
  backlog_.append({message, next_sequence_++, expiry, 0, message.content->earlier_failures()});
  advance();
  if (command.sender != nullptr) {
    senders_.applied(*command.sender);
    confirm(command);
  }
}

void QuorumQueue::settle(const Command& command) {
  auto held = checkouts_.take(command.number);
  if (!held) [[unlikely]] {
    settle_late(command);
    return;
  }
  release(*held);
  const bool tells_nack_from_reject = runtime_.limits.counts_only_failed_deliveries;
  const bool has_failed = tells_nack_from_reject ? command.is_reject : command.outcome == Outcome::discard;
  const bool goes_to_back = command.outcome == Outcome::requeue && settings_.delivery_limit == unlimited &&
                            runtime_.limits.unlimited_requeues_go_to_back;
  if (command.outcome == Outcome::ack) {
    leave(held->entry.message, command.silent ? Exit::sent_without_ack : Exit::acknowledged);
  } else if (command.outcome == Outcome::discard) {
    held->entry.failures += has_failed ? 1 : 0;
    discard(held->entry, DeathReason::rejected);
  } else if (goes_to_back) {
    requeue_at_back(*held);
  } else {
    give_back(held->entry, has_failed);
  }
  if (!command.more || goes_to_back) {
    finish_settling(held->consumer);
  }
}

// Settling after a timeout changes nothing for the message, but shows that the consumer is alive. A late requeue does
// not give the consumer a new turn.
void QuorumQueue::settle_late(const Command& command) {
  Consumer* consumer = command.consumer;
  if (consumer != nullptr && consumer->timed_out > 0) {
    --consumer->timed_out;
    finish_settling(command.outcome == Outcome::requeue ? nullptr : consumer);
  }
}

void QuorumQueue::time_out(const Command& command) {
  const auto held = checkouts_.take(command.number);
  if (!held) {
    return;
  }
  release(*held);
  if (held->consumer != nullptr) {
    ++held->consumer->timed_out;
  }
  give_back(held->entry, false);
  if (!command.more) {
    finish_settling(held->consumer);
  }
}

void QuorumQueue::finish_settling(Consumer* consumer) {
  if (consumer != nullptr) {
    consumers_.review(*consumer);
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
  backlog_.append_without_priority(entry);
}

bool QuorumQueue::give_back(Entry entry, bool consumer_failed) {
  entry.failures += consumer_failed ? 1 : 0;
  ++entry.returns;
  if ((settings_.nacks_count ? entry.returns : entry.failures) > settings_.delivery_limit) {
    discard(entry, DeathReason::delivery_limit);
    return false;
  }
  observe(Kind::requeued, entry.message);
  if (const Time delay = settings_.delayed_retry.delay(consumer_failed, entry.failures); delay > 0) {
    delays_.add(entry, runtime_.now + delay);
  } else {
    backlog_.put_back(entry);
  }
  return true;
}

void QuorumQueue::discard(Entry entry, DeathReason reason) {
  entry.failures = runtime_.limits.dead_letters_keep_their_failures ? entry.failures : 0;
  if (settings_.at_least_once) {
    dead_letters_.take(entry, reason);
  } else {
    leave(entry.message, dead_letter(entry.message, reason, entry.failures));
  }
}

Delivery QuorumQueue::delivery_of(const Entry& entry, std::uint64_t number) const {
  const std::uint32_t count = entry.returns > 0 ? entry.returns : entry.failures;
  return settings_.nacks_count ? Delivery{entry.message, number, count > 0, count}
                               : Delivery{entry.message, number, count > 0, entry.failures, count};
}

void QuorumQueue::get(const Command& command) {
  Channel& channel = channel_of(command);
  drop_expired();
  if (backlog_.empty()) {
    channel.send({.method = Frame::Method::get_empty});
  } else if (const Entry entry = backlog_.pop(); command.silent) {
    drop_expired();
    channel.answer_get(*this, delivery_of(entry, 0), backlog_.size());
    leave(entry.message, channel.is_open() ? Exit::sent_without_ack : Exit::sent_to_nobody);
  } else {
    ++open_gets_;
    checkouts_.append(next_checkout_, {entry, &channel, nullptr, command.number});
    channel.answer_get(*this, delivery_of(entry, next_checkout_++), backlog_.size());
  }
  note_activity();
  advance();
}

void QuorumQueue::purge(const Command& command) {
  std::uint64_t count = 0;
  const auto remove = [&](const Entry& entry) {
    leave(entry.message, Exit::purged);
    ++count;
  };
  backlog_.for_each(remove);
  delays_.for_each(remove);
  if (runtime_.limits.purge_takes_dead_letters) {
    dead_letters_.for_each_copy([&](const Entry& entry, Place /*place*/) { remove(entry); });
    dead_letters_.clear();
  }
  if (!command.silent) {
    channel_of(command).send({.method = Frame::Method::queue_purge_ok, .message_count = count});
  }
  backlog_ = QuorumBacklog(runtime_.limits);
  delays_ = QuorumDelays(runtime_.limits);
  advance();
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

void QuorumQueue::wake() {
  give_up_absentees(std::nullopt);
  while (delays_.next_due() <= runtime_.now) {
    backlog_.put_back(delays_.pop());
  }
  take_expired();
  advance();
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
  if (!outgoing_.empty()) {
    hand_out();
  }
  dead_letters_.pump();
  if (settings_.has_length_limit()) {
    enforce_limit();
  } else {
    was_well_below_limit_ = false;
  }
  Time due = std::min(backlog_.next_expiry(), delays_.next_due());
  for (const Absentee& absentee : absentees_) {
    due = std::min(due, absentee.due);
  }
  wake_timer_.set(std::max(due, runtime_.now), BrokerTimer::Urgency::work);
  record_depth(backlog_.size(), checkouts_.size());
}

// Deliveries go out consumer by consumer, which shows in the delivery tags when two consumers share a channel.
void QuorumQueue::hand_out() {
  const auto comes_first = [&](const auto& left, const auto& right) {
    return runtime_.limits.orders_consumers_by_age ? left.first->seniority < right.first->seniority
                                                   : left.first->tag < right.first->tag;
  };
  if (!std::is_sorted(outgoing_.begin(), outgoing_.end(), comes_first)) {
    std::stable_sort(outgoing_.begin(), outgoing_.end(), comes_first);
  }
  for (const auto& [consumer, delivery] : outgoing_) {
    consumer->channel->deliver(*consumer, delivery);
  }
  outgoing_.clear();
}

void QuorumQueue::take_expired() {
  backlog_.take_expired(runtime_.now, [&](const Entry& entry) {
    record_expiry(entry);
    discard(entry, DeathReason::expired);
  });
}

void QuorumQueue::enforce_limit() {
  if (settings_.overflow == Overflow::drop_head) {
    drop_overflow();
  } else if (is_over_limit()) {
    senders_.set_refusing(true);
  } else if (!was_well_below_limit_ && is_well_below_limit()) {
    senders_.set_refusing(false);
  }
  was_well_below_limit_ = is_well_below_limit();
}

void QuorumQueue::drop_overflow() {
  while (is_over_limit() && !backlog_.empty()) {
    overflow_.push_back(backlog_.pop());
  }
  if (runtime_.limits.dead_letters_newest_overflow_first) {
    std::reverse(overflow_.begin(), overflow_.end());
  }
  for (const Entry& entry : overflow_) {
    discard(entry, DeathReason::maxlen);
  }
  overflow_.clear();
}

bool QuorumQueue::is_over_limit() const {
  return backlog_.size() + delays_.size() + dead_letters_.size() > settings_.max_length ||
         backlog_.bytes() + delays_.bytes() + dead_letters_.bytes() > settings_.max_bytes;
}

bool QuorumQueue::is_well_below_limit() const {
  const auto within = [](std::uint64_t used, std::uint64_t limit) {
    constexpr double low_water = 0.8;
    return static_cast<double>(used) <= static_cast<double>(limit) * low_water;
  };
  return within(backlog_.size() + delays_.size() + dead_letters_.size(), settings_.max_length) &&
         within(backlog_.bytes() + delays_.bytes() + dead_letters_.bytes(), settings_.max_bytes);
}

// x-expires is checked on a tick, and declaring the queue again does not renew it.
void QuorumQueue::note_activity() {
  constexpr Time tick = 5 * second;
  Time due = never;
  if (settings_.expires != never && consumer_count() == 0 && consumers_.waiting().empty()) {
    due = started_at_ + ((runtime_.now + settings_.expires - started_at_) / tick + 1) * tick;
  }
  unused_timer_.set(due, BrokerTimer::Urgency::housekeeping);
}

}  // namespace brokersim::core
