#include "sim/world/consumers/subscription.hpp"

#include "sim/world/consumers/consumer.hpp"

namespace brokersim {

Subscription::Subscription(ConsumerInstance& instance, std::uint32_t most_workers)
    : OnwardChannel(instance, instance.process(), instance.consumer().spec().confirms_on_consuming_channel()),
      spec_(consumer_.spec()),
      most_workers_(most_workers),
      reads_ahead_(spec_.has_unbounded_buffer || spec_.batch.size > 1),
      delay_timer_(engine_, Callback::to<&Subscription::release_delayed>(this)),
      batch_timer_(engine_, Callback::to<&Subscription::work>(this)),
      poll_timer_(engine_, Callback::to<&Subscription::poll>(this)),
      recheck_timer_(engine_, Callback::to<&Subscription::recheck>(this)) {
  for (Feed* feed : consumer_.feeds()) {
    sources_.push_back({feed});
  }
}

Leg Subscription::leg_of(const Delivery& delivery) const {
  return ledger_.leg_of(delivery.message, delivery.feed->account());
}

void Subscription::on_reply(const Reply& reply) {
  if (reply.answers_a_publish()) [[unlikely]] {
    OnwardChannel::on_reply(reply);
    return;
  }
  is_getting_ = false;
  if (reply.has_message()) {
    receive(reply);
  } else {
    on_other_reply(reply);
  }
  work();
}

void Subscription::receive(const Reply& reply) {
  const Ticket ticket = reply.message.ticket;
  const Record& record = ledger_[ticket];
  Feed& feed = *sources_[reply.source].feed;
  Delivery delivery{reply.message, &feed, reply.tag, now(), epoch_};
  Consumer::Statistics& statistics = consumer_.statistics();
  statistics.first_delivery_at = std::min(statistics.first_delivery_at, now());
  statistics.redelivered += reply.redelivered ? 1 : 0;
  statistics.queue_wait.add(now() - record.produced_at);
  ledger_.note(Event::delivered, ticket, feed.account(), consumer_.index());
  if (spec_.settles_multiple || spec_.sends_stale_tags) {
    ledger_.debt(ticket, leg_of(delivery)).may_be_covered = true;
  }
  const Behaviour& behaviour = feed.behaviour_for(record.kind);
  const Time due = record.produced_at +
                   behaviour.handler.delay.draw_with([&] { return behaviour.dice.with("delay").with(record.number); });
  const bool stays_unread = !reads_ahead_ && due <= now() && buffer_.size() >= spec_.read_ahead;
  if (!stays_unread) {
    socket_->mark_read(reply.bytes());
  }
  if (due > now()) [[unlikely]] {
    delay(delivery, due);
  } else {
    delivery.unread_bytes = static_cast<std::uint32_t>(stays_unread ? reply.bytes() : 0);
    buffer_.push(delivery);
  }
  statistics.max_buffered = std::max<std::uint64_t>(statistics.max_buffered, buffer_.size() + delayed_.size());
}

void Subscription::read(Delivery& delivery) {
  if (const std::uint32_t bytes = std::exchange(delivery.unread_bytes, 0); bytes > 0 && socket_ != nullptr) {
    socket_->mark_read(bytes);
  }
}

void Subscription::delay(const Delivery& delivery, Time due) {
  delayed_.emplace(due, delivery);
  delay_timer_.set(delayed_.begin()->first);
}

void Subscription::release_delayed() {
  while (!delayed_.empty() && delayed_.begin()->first <= now()) {
    buffer_.push(delayed_.extract(delayed_.begin()).mapped());
  }
  delay_timer_.set(delayed_.empty() ? never : delayed_.begin()->first);
  work();
}

void Subscription::work() {
  if (std::exchange(is_handing_out_, true)) {
    return;
  }
  while (has_free_worker() && process_.is_running() && has_batch() &&
         (!spec_.shovel || instance_.shovel()->may_publish())) {
    hand_out();
  }
  is_handing_out_ = false;
  if (is_winding_down()) [[unlikely]] {
    wind_down();
  } else if (spec_.prefetch_grows) [[unlikely]] {
    adjust_prefetch();
  }
  if (spec_.polls && !poll_timer_.is_set()) [[unlikely]] {
    poll();
  }
}

bool Subscription::has_batch() {
  if (is_winding_down() && !(takes_buffer() && expects_deliveries())) [[unlikely]] {
    return takes_buffer() && !buffer_.empty();
  }
  if (spec_.batch.size == 1 || !spec_.batch.timeout) {
    return buffer_.size() >= spec_.batch.size;
  }
  const Time due = buffer_.empty() ? never : buffer_.front().arrived_at + *spec_.batch.timeout;
  const bool is_due = due <= now() || buffer_.size() >= spec_.batch.size;
  batch_timer_.set(is_due ? never : due);
  return is_due;
}

Worker& Subscription::add_worker() {
  ++worker_count_;
  return *idle_.emplace_back(&workers_.emplace_back(*this));
}

void Subscription::hand_out() {
  Worker& worker = idle_.empty() ? add_worker() : *idle_.back();
  for (std::uint32_t taken = 0; taken < spec_.batch.size && !buffer_.empty(); ++taken) {
    Delivery& delivery = buffer_.front();
    read(delivery);
    if (spec_.deduplicate == Deduplication::none || !skip_if_finished(delivery)) {
      worker.add(delivery);
    }
    buffer_.drop_front();
    if (spec_.read_ahead > 0 && buffer_.size() >= spec_.read_ahead) [[unlikely]] {
      read(buffer_[spec_.read_ahead - 1]);
    }
  }
  if (!worker.batch().empty()) {
    idle_.pop_back();
    worker.begin();
  }
}

bool Subscription::skip_if_finished(const Delivery& delivery) {
  const Ticket ticket = delivery.message.ticket;
  const Leg leg = leg_of(delivery);
  if (!instance_.has_finished(ticket, leg)) {
    return false;
  }
  ++consumer_.statistics().deduplicated;
  ledger_.skip(ticket, leg, consumer_.index());
  if (spec_.ack != AckMode::no_ack) {
    settle(delivery, spec_.ack == AckMode::never ? SettleAction::hold : SettleAction::ack, false);
  }
  ledger_.release(ticket);
  return true;
}

void Subscription::poll() {
  const core::Queue& queue = sources_.front().feed->queue();
  if (is_getting_ || !is_open() || !has_free_worker() || !process_.is_running() || is_winding_down() ||
      queue.storage() == core::Queue::Storage::none) {
    return;
  }
  // A get that is bound to find nothing needs no events, so that polling keeps no run alive.
  if (queue.ready() == 0 && polls_ > 0 && !queue.deleted() && !queue.is_down() && queue.settings().expires == never) {
    rest(cluster_.scenario().network.rtt.center);
    return;
  }
  is_getting_ = true;
  send({.kind = Request::Kind::get, .no_ack = spec_.ack == AckMode::no_ack});
}

void Subscription::rest(Time extra) {
  const Time interval = spec_.poll_interval.draw_with([&] { return consumer_.dice().with("poll").with(polls_); });
  ++polls_;
  poll_timer_.set(now() + extra + std::max<Time>(1, interval), true);
}

Time Subscription::fruitful_poll() const {
  const bool may_get = is_open() && has_free_worker() && process_.is_running() && !is_getting_ && !is_winding_down();
  return may_get && sources_.front().feed->queue().ready() > 0 ? poll_timer_.due() : never;
}

void Subscription::settle(const Delivery& delivery, SettleAction action, bool may_cover_others) {
  const std::optional<core::method::Outcome> outcome = outcome_of(action);
  const bool is_stale = !is_live(delivery);
  if (!outcome) {
    if (!is_stale) {
      hold(delivery);
    }
    return;
  }
  if (is_stale) [[unlikely]] {
    ++consumer_.statistics().stale_tags;
    if (!spec_.sends_stale_tags || !is_open()) {
      return;
    }
  }
  const bool is_reject = action == SettleAction::reject || action == SettleAction::reject_requeue;
  const bool multiple = may_cover_others && spec_.settles_multiple && !is_reject;
  if (is_stale || (multiple && (worker_count_ > 1 || !held_.empty() || !delayed_.empty()))) {
    cover_others(delivery, multiple);
  }
  send({.kind = Request::Kind::settle,
        .outcome = *outcome,
        .multiple = multiple,
        .is_reject = is_reject,
        .tag = delivery.tag});
}

void Subscription::hold(const Delivery& delivery) {
  held_.push_back(delivery);
  ledger_.hold(delivery.message.ticket);
  ledger_.note(Event::held, delivery.message.ticket, delivery.feed->account(), consumer_.index());
}

void Subscription::cover_others(const Delivery& delivery, bool multiple) {
  const auto is_covered = [&](const Delivery& other) {
    return is_live(other) &&
           (other.tag == delivery.tag ? other.epoch != delivery.epoch
                                      : multiple && other.tag < delivery.tag && other.tag > covered_up_to_);
  };
  std::shared_ptr<const std::string> trigger;
  const auto blame = [&](const Delivery& other) {
    if (is_covered(other)) {
      trigger = trigger ? trigger
                        : std::make_shared<const std::string>(
                              ledger_.name_of(delivery.message.ticket) +
                              (is_live(delivery) ? " was settled with `multiple`" : " was settled with a stale tag"));
      ledger_.blame(other.message.ticket, trigger);
    }
  };
  for_each_delivery(blame, !is_live(delivery));
  std::erase_if(held_, [&](const Delivery& other) {
    const bool is_settled = is_covered(other);
    if (is_settled) {
      ledger_.release(other.message.ticket);
    }
    return is_settled;
  });
  covered_up_to_ = multiple ? std::max(covered_up_to_, delivery.tag) : covered_up_to_;
}

void Subscription::abandon(const Delivery& delivery) {
  ledger_.drop(delivery.message.ticket, leg_of(delivery),
               spec_.ack == AckMode::no_ack ? Cause::auto_ack : Cause::early_ack, consumer_.index());
}

void Subscription::on_undelivered(const Reply& reply) {
  reply.answers_a_publish() ? OnwardChannel::on_undelivered(reply) : discard(delivery_in(reply));
}

void Subscription::discard(const Delivery& delivery) {
  if (spec_.ack == AckMode::no_ack) {
    abandon(delivery);
  }
  ledger_.release(delivery.message.ticket);
}

template <typename Predicate>
void Subscription::discard_if(Predicate is_gone) {
  const auto sift = [&](Delivery& delivery) {
    const bool discards = is_gone(delivery);
    read(delivery);
    if (discards) {
      discard(delivery);
    }
    return discards;
  };
  buffer_.erase_if(sift);
  for (auto delayed = delayed_.begin(); delayed != delayed_.end();) {
    delayed = sift(delayed->second) ? delayed_.erase(delayed) : std::next(delayed);
  }
  delay_timer_.set(delayed_.empty() ? never : delayed_.begin()->first);
  batch_timer_.set(buffer_.empty() ? never : batch_timer_.due());
}

// Running handler calls go on. Buffered deliveries are dropped if they were unread in a socket that was reset, and
// usually if the broker has requeued them anyway.
void Subscription::on_lost(bool is_reset) {
  OnwardChannel::on_lost(is_reset);
  ++epoch_;
  covered_up_to_ = 0;
  is_getting_ = false;
  is_draining_ = false;
  poll_timer_.set(never);
  recheck_timer_.set(never);
  for (Source& source : sources_) {
    source.state = State::unsubscribed;
  }
  for (const Delivery& delivery : std::exchange(held_, {})) {
    ledger_.release(delivery.message.ticket);
  }
  const bool keeps = (spec_.ack == AckMode::no_ack && spec_.read_ahead == 0) || spec_.handles_buffer_after_close;
  discard_if([&](const Delivery& delivery) { return !keeps || (is_reset && delivery.unread_bytes > 0); });
  if (is_winding_down()) {
    batch_timer_.set(now());
  }
}

void Subscription::on_crash() {
  departure_.reset();
  forget_all();
  idle_.clear();
  for (Worker& worker : workers_) {
    worker.kill();
    idle_.push_back(&worker);
  }
  discard_if([](const Delivery& /*delivery*/) { return true; });
}

void Subscription::pause(Time span) {
  for (Worker& worker : workers_) {
    worker.pause(span);
  }
}

void Subscription::count_call(const Feed& feed, bool is_futile, bool took_down) {
  for (std::uint64_t* calls :
       {&consumer_.shared().futile_calls, &futile_calls_, &sources_[feed.index()].futile_calls}) {
    *calls = is_futile ? *calls + 1 : 0;
  }
  is_futility_fatal_ = took_down;
}

template <typename Visit>
void Subscription::for_each_delivery(Visit visit, bool with_buffer) const {
  for (const Worker& worker : workers_) {
    for (const Worker::Item& item : worker.batch()) {
      visit(item.delivery);
    }
  }
  for (const auto& [due, delivery] : delayed_) {
    visit(delivery);
  }
  std::for_each(held_.begin(), held_.end(), visit);
  if (with_buffer) {
    buffer_.for_each(visit);
  }
}

void Subscription::blame_all(const std::shared_ptr<const std::string>& trigger) const {
  const auto blame = [&](const Delivery& delivery) { ledger_.blame(delivery.message.ticket, trigger); };
  for_each_delivery(blame, true);
  for_each_in_network(blame);
}

}  // namespace brokersim
