#include "core/queue/classic_queue.hpp"

#include <algorithm>
#include <utility>

#include "core/channel/channel.hpp"
#include "core/virtual_host.hpp"

namespace brokersim::core {

using Kind = Observation::Kind;

namespace {

// A delivery that needs no acknowledgement is checked out all the same while it waits to cross a partition, so that its
// loss is seen.
bool lets_go_at_once(const Consumer& consumer) { return consumer.no_ack && !consumer.is_cut_off; }

}  // namespace

ClassicQueue::ClassicQueue(Runtime& runtime, VirtualHost& vhost, method::QueueDeclare declaration, Table policy)
    : Queue(runtime, vhost, std::move(declaration), std::move(policy), Storage::index),
      backlog_(settings_.max_priority),
      consumers_(settings_.single_active_consumer),
      index_(runtime, *this),
      first_gaps_(settings_.max_priority + 1U, unlimited),
      ttl_timer_(runtime, Callback::to<&ClassicQueue::drop_expired>(this)),
      unused_timer_(runtime, Callback::to<&ClassicQueue::expire>(this)) {}

std::uint32_t ClassicQueue::consumer_count() const { return static_cast<std::uint32_t>(consumers_.all().size()); }

void ClassicQueue::for_each_copy(const CopyVisitor& visit) const {
  backlog_.for_each([&](const Entry& entry) { visit(entry, Place::ready); });
  checkouts_.for_each([&](std::uint64_t /*number*/, const Checkout& held) { visit(held.entry, Place::unacked); });
}

void ClassicQueue::list_senders(std::set<const Sender*>& senders) const {
  awaited_.for_each([&](const AwaitedWrite& write) { senders.insert(write.sender); });
  checkouts_.for_each([&](std::uint64_t /*number*/, const Checkout& held) { senders.insert(held.channel); });
  for (const Consumer* consumer : consumers_.all()) {
    senders.insert(consumer->channel);
  }
}

void ClassicQueue::check_subscribe(const method::Consume& method, bool /*has_global_prefetch*/) const {
  if (!consumers_.admits(method.exclusive)) {
    throw AmqpError(ReplyCode::access_refused, "queue '" + name() + "' in exclusive use");
  }
}

void ClassicQueue::check_delete(const method::QueueDelete& method) const {
  if (method.if_empty && !backlog_.empty()) {
    throw AmqpError(ReplyCode::precondition_failed, "queue '" + name() + "' not empty");
  }
  if (method.if_unused && consumer_count() > 0) {
    throw AmqpError(ReplyCode::precondition_failed, "queue '" + name() + "' in use");
  }
}

void ClassicQueue::touch() {
  const bool counting = settings_.expires != never && consumers_.all().empty();
  unused_timer_.set(counting ? runtime_.now + settings_.expires : never, BrokerTimer::Urgency::housekeeping);
}

void ClassicQueue::handle(const Command& command) {
  index_.note_activity();
  if (command.kind == Command::Kind::enqueue) {
    enqueue(command);
  } else if (command.kind == Command::Kind::settle) {
    settle(command);
  } else {
    manage(command);
  }
  record_depth(backlog_.size(), checkouts_.size());
}

void ClassicQueue::manage(const Command& command) {
  switch (command.kind) {
    case Command::Kind::subscribe:
      had_consumer_since_start_ = statistics_.had_consumers = true;
      consumers_.add(*command.consumer);
      touch();
      dispatch();
      break;
    case Command::Kind::cancel: cancel(*command.consumer); break;
    case Command::Kind::get: get(command); break;
    case Command::Kind::purge: purge(command); break;
    case Command::Kind::channel_down: channel_down(channel_of(command)); break;
    case Command::Kind::resume:
      consumers_.unblock(channel_of(command), *this);
      dispatch();
      break;
    case Command::Kind::reconfigure: configure(current_settings()); break;
    default: break;
  }
}

void ClassicQueue::enqueue(const Command& command) {
  const Message& message = command.message;
  if (settings_.overflow != Overflow::drop_head &&
      (backlog_.size() >= settings_.max_length || backlog_.bytes() + message.size > settings_.max_bytes)) {
    const bool is_handed_on = settings_.overflow == Overflow::reject_publish_dlx &&
                              dead_letter(message, DeathReason::maxlen) == Exit::handed_on;
    refuse(command, is_handed_on && !command.guarded ? Exit::handed_on : Exit::refused);
    return;
  }
  observe(Kind::enqueued, message, command.guard());

  Consumer* consumer = consumers_.take_turn();
  if (consumer != nullptr && lets_go_at_once(*consumer)) {
    confirm(command);
    consumer->channel->deliver(*consumer, {message, 0, false, 0});
    leave(message, Exit::sent_without_ack);
    return;
  }
  if (consumer == nullptr && settings_.message_ttl == 0 && !settings_.dead_letters) {
    confirm(command);
    leave(message, Exit::expired);
    return;
  }

  const Entry entry{message, next_sequence_++, expiry_of(message), 0,
                    counts_failures() ? message.content->earlier_failures() : 0};
  store(entry, command);
  if (consumer != nullptr) {
    consumer->channel->deliver(*consumer, {message, check_out(entry, *consumer->channel, consumer), false, 0});
    return;
  }
  backlog_.append(entry);
  // RabbitMQ looks at the head only in these cases, even if an urgent message with a TTL has just become the head.
  if (drop_overflow() || backlog_.size() == 1) {
    drop_expired();
  }
}

void ClassicQueue::add_to_backlog(const Message& message) {
  const Entry entry{message, next_sequence_++, expiry_of(message), 0, 0};
  observe(Kind::enqueued, message);
  if (is_stored(message)) {
    index_.add_written(entry);
  }
  backlog_.append(entry);
  record_depth(backlog_.size(), 0);
  if (backlog_.size() == 1) {
    drop_expired();
  }
}

// Nothing may be left in the buffer of one version of the index when the other takes over.
void ClassicQueue::on_upgrade() {
  if (!is_down()) {
    index_.flush();
    configure(current_settings());
  }
}

void ClassicQueue::store(const Entry& entry, const Command& command) {
  if (!is_stored(entry.message)) {
    confirm(command);
    return;
  }
  index_.add(entry);
  if (command.number != 0) {
    awaited_.push({entry.sequence, command.number, command.sender});
    index_.flush();
  }
}

void ClassicQueue::written(Position position) {
  while (!awaited_.empty() && awaited_.front().sequence < position.entries) {
    const AwaitedWrite done = awaited_.pop();
    done.sender->confirmed(done.number, *this);
  }
}

std::uint64_t ClassicQueue::check_out(const Entry& entry, Channel& channel, Consumer* consumer) {
  checkouts_.append(next_checkout_, {entry, &channel, consumer, 0});
  return next_checkout_++;
}

void ClassicQueue::dispatch() {
  while (!backlog_.empty()) {
    Consumer* consumer = consumers_.take_turn();
    if (consumer == nullptr) {
      return;
    }
    const Entry entry = backlog_.pop();
    const std::uint64_t number = lets_go_at_once(*consumer) ? 0 : check_out(entry, *consumer->channel, consumer);
    consumer->channel->deliver(*consumer, {entry.message, number, is_redelivery(entry), 0});
    if (number == 0) {
      remove(entry, Exit::sent_without_ack);
    }
    drop_expired();
  }
}

void ClassicQueue::get(const Command& command) {
  Channel& channel = channel_of(command);
  touch();
  if (backlog_.empty()) {
    channel.send({.method = Frame::Method::get_empty});
    return;
  }
  const Entry entry = backlog_.pop();
  drop_expired();
  const std::uint64_t number = command.silent ? 0 : check_out(entry, channel, nullptr);
  channel.answer_get(*this, {entry.message, number, is_redelivery(entry), 0}, backlog_.size());
  if (command.silent) {
    remove(entry, channel.is_open() ? Exit::sent_without_ack : Exit::sent_to_nobody);
  }
}

void ClassicQueue::settle(const Command& command) {
  if (auto held = checkouts_.take(command.number)) {
    settling_unblocks_ |= held->consumer != nullptr && ClassicConsumers::refund(*held->consumer);
    if (command.outcome == method::Outcome::ack) {
      remove(held->entry, command.silent ? Exit::sent_without_ack : Exit::acknowledged);
    } else {
      settling_.push_back(Entry(held->entry));
      settling_.back().failures += command.is_reject && counts_failures() ? 1 : 0;
    }
  }
  if (command.more) {
    return;
  }
  const bool unblocks = std::exchange(settling_unblocks_, false);
  if (unblocks) {
    consumers_.unblock(channel_of(command), *this);
  }
  if (command.outcome == method::Outcome::requeue) {
    requeue_settling();
    return;
  }
  if (command.outcome == method::Outcome::discard) {
    discard_settling();
  }
  if (unblocks) {
    dispatch();
  }
}

void ClassicQueue::requeue_settling() {
  for (Entry& entry : settling_) {
    ++entry.returns;
    observe(Kind::requeued, entry.message);
    backlog_.put_back(entry);
  }
  settling_.clear();
  drop_overflow();
  drop_expired();
  dispatch();
}

void ClassicQueue::discard_settling() {
  if (settings_.max_priority > 0) {
    std::stable_sort(settling_.begin(), settling_.end(), [&](const Entry& left, const Entry& right) {
      return backlog_.level_of(left.message) > backlog_.level_of(right.message);
    });
  }
  for (const Entry& entry : settling_) {
    remove(entry, dead_letter(entry.message, DeathReason::rejected, entry.failures));
  }
  settling_.clear();
}

void ClassicQueue::purge(const Command& command) {
  if (!command.silent) {
    channel_of(command).send({.method = Frame::Method::queue_purge_ok, .message_count = backlog_.size()});
  }
  while (!backlog_.empty()) {
    remove(backlog_.pop(), Exit::purged);
  }
  drop_expired();
}

void ClassicQueue::cancel(Consumer& consumer) {
  consumers_.remove(consumer);
  if (!delete_if_abandoned()) {
    requeue_settling();
    touch();
  }
}

void ClassicQueue::channel_down(const Channel& channel) {
  std::vector<std::uint64_t> numbers;
  checkouts_.for_each([&](std::uint64_t number, const Checkout& held) {
    if (held.channel == &channel) {
      numbers.push_back(number);
    }
  });
  const bool was_consuming = consumers_.remove_all_of(channel);
  if ((!was_consuming && numbers.empty()) || delete_if_abandoned()) {
    return;
  }
  touch();
  for (const std::uint64_t number : numbers) {
    const Checkout held = *checkouts_.take(number);
    if (held.consumer != nullptr && held.consumer->no_ack) {
      remove(held.entry, Exit::sent_to_nobody);
      continue;
    }
    settling_.push_back(held.entry);
    settling_.back().failures += counts_failures() ? 1 : 0;
  }
  requeue_settling();
}

bool ClassicQueue::delete_if_abandoned() {
  const bool abandoned = declaration().auto_delete && had_consumer_since_start_ && consumers_.all().empty();
  if (abandoned) {
    vhost().delete_queue(*this);
  }
  return abandoned;
}

// RabbitMQ enforces the new limits, one by one, before it reads the new overflow mode.
void ClassicQueue::configure(const QueueSettings& settings) {
  const QueueSettings old = std::exchange(settings_, settings);
  settings_.overflow = old.overflow;
  settings_.max_bytes = old.max_bytes;
  drop_overflow();
  settings_.max_bytes = settings.max_bytes;
  drop_overflow();
  settings_.overflow = settings.overflow;
  drop_overflow();
  touch();
  ttl_timer_.clear();
  drop_expired();
}

void ClassicQueue::remove(const Entry& entry, Exit exit) {
  if (is_stored(entry.message)) {
    index_.remove(entry);
  }
  leave(entry.message, exit);
}

bool ClassicQueue::drop_overflow() {
  bool dropped = false;
  while ((backlog_.size() > settings_.max_length || backlog_.bytes() > settings_.max_bytes) &&
         settings_.overflow == Overflow::drop_head) {
    const Entry entry = backlog_.pop();
    remove(entry, dead_letter(entry.message, DeathReason::maxlen, entry.failures));
    dropped = true;
  }
  return dropped;
}

void ClassicQueue::drop_expired() {
  while (!backlog_.empty() && backlog_.head().expiry <= runtime_.now) {
    const Entry entry = backlog_.pop();
    index_.note_activity();
    record_expiry(entry);
    remove(entry, dead_letter(entry.message, DeathReason::expired, entry.failures));
  }
  // As in RabbitMQ, the timer of an earlier head keeps running, and can expire a head that got no timer of its own.
  const Time expiry = backlog_.empty() ? never : backlog_.head().expiry;
  if (const Time due = std::min(expiry, ttl_timer_.due()); due != never) {
    ttl_timer_.set(due, expiry != never ? BrokerTimer::Urgency::work : BrokerTimer::Urgency::housekeeping);
  }
}

void ClassicQueue::stop(std::optional<Position> surviving) {
  const Position kept = index_.kept_of(surviving.value_or(Position{unlimited, unlimited}));
  std::vector<Entry> entries = index_.roll_back(kept);
  for_each_copy([&](Entry entry, Place place) {
    if (!is_stored(entry.message)) {
      if (place == Place::ready && entry.returns == 0) {
        std::uint64_t& gap = first_gaps_[backlog_.level_of(entry.message)];
        gap = std::min(gap, entry.sequence);
      }
      leave(entry.message, declaration().durable ? Exit::not_persistent : Exit::queue_not_durable);
    } else if (entry.sequence >= kept.entries) {
      leave(entry.message, Exit::not_written);
    } else {
      entry.returns += place == Place::unacked ? 1 : 0;
      entries.push_back(entry);
    }
  });
  awaited_.for_each([&](const AwaitedWrite& write) { write.sender->refused(write.number, *this); });
  forget_clients();
  if (surviving) {
    std::fill(first_gaps_.begin(), first_gaps_.end(), unlimited);
  }

  std::sort(entries.begin(), entries.end(),
            [](const Entry& left, const Entry& right) { return left.sequence < right.sequence; });
  for (Entry& entry : entries) {
    // After a crash the queue cannot tell what it had delivered, so it flags every message as redelivered.
    entry.returns += surviving ? 1 : 0;
    entry.failures = surviving && counts_failures() ? 1 : entry.failures;
    index_.adopt(entry);
    backlog_.append(entry);
  }
}

void ClassicQueue::start() {
  // A starting queue is in the default overflow mode until it has read its arguments.
  settings_.overflow = Overflow::drop_head;
  configure(current_settings());
  record_depth(backlog_.size(), 0);
}

void ClassicQueue::dismantle() {
  written({unlimited, 0});
  index_.clear();
  forget_clients();
}

void ClassicQueue::forget_clients() {
  for (Consumer* consumer : consumers_.all()) {
    consumer->channel->cancel_by_broker(*consumer);
  }
  backlog_ = ClassicBacklog(settings_.max_priority);
  consumers_.clear();
  checkouts_.clear();
  awaited_.clear();
  had_consumer_since_start_ = false;
  ttl_timer_.clear();
  unused_timer_.clear();
}

}  // namespace brokersim::core
