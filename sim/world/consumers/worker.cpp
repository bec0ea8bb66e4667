#include "sim/world/consumers/worker.hpp"

#include <fmt/format.h>

#include "sim/world/consumers/consumer.hpp"

namespace brokersim {

Worker::Worker(Subscription& subscription)
    : subscription_(subscription),
      instance_(subscription.instance()),
      consumer_(instance_.consumer()),
      spec_(consumer_.spec()),
      engine_(instance_.process().cluster().engine()),
      ledger_(instance_.process().cluster().ledger()),
      timer_(engine_, Callback::to<&Worker::wake>(this)) {}

void Worker::add(const Delivery& delivery) {
  consumer_.statistics().client_wait.add(engine_.now() - delivery.arrived_at);
  Item& item = batch_.emplace_back();
  item.delivery = {delivery.message, delivery.feed, delivery.tag, delivery.arrived_at, delivery.epoch};
  item.leg = ledger_.leg_of(delivery.message, delivery.feed->account());
  item.behaviour = &delivery.feed->behaviour_for(ledger_[delivery.message.ticket].kind);
  if (spec_.ack == AckMode::before_handler) {
    subscription_.settle(item.delivery, SettleAction::ack, true);
  }
}

void Worker::begin() {
  ++round_;
  attempts_ = 0;
  began_at_ = engine_.now();
  phase_ = Phase::sleeping;
  advance();
}

void Worker::wake() {
  advance();
  subscription_.work();
}

void Worker::advance() {
  while (phase_ != Phase::idle && !timer_.is_set()) {
    switch (phase_) {
      case Phase::sleeping: begin_call(); break;
      case Phase::working:
        if (calls_downstream_) {
          call_downstream();
          break;
        }
        [[fallthrough]];
      case Phase::downstream: end_call(); break;
      case Phase::confirming: settle(); break;
      default:
        phase_ = Phase::idle;
        subscription_.on_idle(*this);
        if (WorkerScaling* scaling = instance_.scaling()) [[unlikely]] {
          scaling->on_call_over(subscription_, began_at_);
        }
    }
  }
}

void Worker::wait(Phase phase, Time until) {
  phase_ = phase;
  if (until <= engine_.now()) {
    return;
  }
  timer_.set_background(until >= forever);
  timer_.set(until);
  // The connection's thread is free again just in time to see whether the broker has closed it.
  if (phase < Phase::confirming && batch_.front().behaviour->handler.blocks_heartbeats) [[unlikely]] {
    instance_.process().block_io(began_at_, until - 1);
  }
}

void Worker::begin_call() {
  constexpr std::uint64_t failure_draw = 1U << 20U;
  const Time now = engine_.now();
  Consumer::Statistics& statistics = consumer_.statistics();
  ++attempts_;
  ++statistics.calls;
  ++instance_.statistics().calls;
  statistics.call_rate.add(now);
  culprit_ = nullptr;
  calls_downstream_ = false;
  Time time = 0;
  for (Item& item : batch_) {
    const Ticket ticket = item.delivery.message.ticket;
    Record& record = ledger_[ticket];
    const HandlerSpec& handler = item.behaviour->handler;
    const std::uint32_t earlier_calls = ledger_.debt(ticket, item.leg).calls++;
    if (earlier_calls > 0) [[unlikely]] {
      note_retry(item.delivery, earlier_calls);
    }
    record.met_chance = record.met_chance || item.behaviour->is_uncertain(earlier_calls);
    item.dice = item.behaviour->dice.with(record.number).with(earlier_calls);
    if (item.leg.branch > 1) [[unlikely]] {
      item.dice = item.dice.with(item.leg.branch);
    }
    HandlerFunction::Reply reply{
        handler.time.draw(item.dice),
        earlier_calls < handler.fail_first ||
            (handler.failure_rate > 0 && item.dice.with(failure_draw).unit() < handler.failure_rate)};
    if (handler.function) [[unlikely]] {
      reply = ask_function(item, earlier_calls + 1);
    }
    calls_downstream_ |= item.behaviour->downstream != nullptr;
    time = std::min(time + reply.time, longest_span);
    culprit_ = reply.fails && culprit_ == nullptr ? &item : culprit_;
  }
  had_effect_ = culprit_ != nullptr && culprit_->behaviour->handler.fails_after_effect;
  wait(Phase::working, now + time + spec_.batch.time.draw_with([&] { return batch_.front().dice.with("batch"); }));
}

void Worker::note_retry(const Delivery& delivery, std::uint32_t earlier_calls) {
  const Ticket ticket = delivery.message.ticket;
  MessageMarks<Time>& failures = consumer_.shared().failures[delivery.feed->account()];
  if (const Time* failed_at = failures.find(ticket, ledger_[ticket]); failed_at != nullptr && *failed_at != never) {
    consumer_.statistics().retries.add(earlier_calls, engine_.now() - *failed_at);
    failures.set(ticket, ledger_[ticket], never);
  }
}

HandlerFunction::Reply Worker::ask_function(const Item& item, std::uint32_t attempt) const {
  const std::string& class_name = ledger_.names().classes[static_cast<std::size_t>(item.behaviour->class_name)];
  return item.behaviour->handler.function->call(
      {ledger_.name_of(item.delivery.message.ticket), class_name, attempt, engine_.now()});
}

void Worker::call_downstream() {
  const auto caller = std::find_if(batch_.begin(), batch_.end(),
                                   [](const Item& item) { return item.behaviour->downstream != nullptr; });
  if (culprit_ != nullptr && !had_effect_) {
    phase_ = Phase::downstream;
    return;
  }
  const Downstream::Answer answer = caller->behaviour->downstream->call(engine_.now(), caller->dice.with("downstream"));
  if (!answer.is_success) {
    culprit_ = &*caller;
    had_effect_ = answer.has_effect;
  }
  wait(Phase::downstream, answer.at);
}

void Worker::end_call() {
  consumer_.statistics().last_finished_at = engine_.now();
  if (culprit_ != nullptr) [[unlikely]] {
    end_failed_call();
    return;
  }
  bool goes_onward = false;
  for (Item& item : batch_) {
    succeed(item);
    goes_onward |= item.conclusion->route != nullptr;
  }
  phase_ = Phase::confirming;
  if (goes_onward) {
    publish_copies();
  }
}

void Worker::end_failed_call() {
  ++consumer_.statistics().failures;
  ++culprit_->delivery.feed->statistics().failures_in_a_row;
  const HandlerSpec& handler = culprit_->behaviour->handler;
  const bool tries_again =
      handler.retry && handler.takes_down == FailureScope::call && attempts_ < handler.retry->max_attempts;
  for (Item& item : batch_) {
    fail(item, tries_again);
  }
  if (tries_again) {
    // A sleep is never empty, so that any number of attempts can be interrupted.
    wait(Phase::sleeping,
         engine_.now() + std::max<Time>(1, handler.retry->wait_after(attempts_, culprit_->dice.with("retry"))));
  } else {
    publish_copies();
  }
}

void Worker::succeed(Item& item) {
  const Ticket ticket = item.delivery.message.ticket;
  Consumer::Statistics& statistics = consumer_.statistics();
  item.conclusion = &item.behaviour->success;
  // A shovel finishes no message, and only moves it.
  if (spec_.shovel) [[unlikely]] {
    return;
  }
  ++statistics.successes;
  Feed::Statistics& of_feed = item.delivery.feed->statistics();
  of_feed = {.successes = of_feed.successes + 1, .last_success_at = engine_.now()};
  if (ledger_.succeed(ticket, item.leg, consumer_.index(), item.conclusion->route != nullptr)) {
    const Time latency = engine_.now() - ledger_[ticket].produced_at;
    ++statistics.processed;
    statistics.latency.add(latency);
    if (std::cmp_less(item.behaviour->class_name, statistics.latency_by_class.size())) {
      statistics.latency_by_class[static_cast<std::size_t>(item.behaviour->class_name)].add(latency);
    }
  }
}

// The class of the message that failed decides how the whole batch's failure is handled.
void Worker::fail(Item& item, bool tries_again) {
  const Ticket ticket = item.delivery.message.ticket;
  ledger_.fail(ticket, item.leg, consumer_.index(), had_effect_);
  if (tries_again && had_effect_) {
    ledger_.debt(ticket, item.leg).repeat = Repeat::handler_retry;
  }
  const Feed& feed = *item.delivery.feed;
  consumer_.shared().failures[feed.account()].set(ticket, ledger_[ticket], engine_.now());
  const Conclusion& verdict = culprit_->behaviour->after_failure(feed.queue(), *item.delivery.message.content);
  const Conclusion& own = item.behaviour->after_failure(feed.queue(), *item.delivery.message.content);
  // A copy must keep the address and properties of its own class.
  item.conclusion = verdict.route && own.route ? &own : &verdict;
  if (&item != culprit_) {
    ledger_.blame(ticket, trigger("failed in its batch"));
  }
}

std::shared_ptr<const std::string> Worker::trigger(const char* what) const {
  return std::make_shared<const std::string>(
      fmt::format("{} {}", ledger_.name_of(culprit_->delivery.message.ticket), what));
}

void Worker::pause(Time span) {
  paused_until_ = std::max(paused_until_, engine_.now()) + span;
  if (timer_.is_set()) {
    timer_.set_background(timer_.due() + span >= forever);
    timer_.set(std::min(timer_.due() + span, 2 * forever));
  }
}

void Worker::kill() {
  for (const Item& item : batch_) {
    if ((spec_.ack == AckMode::no_ack || spec_.ack == AckMode::before_handler) && !item.was_sent) {
      subscription_.abandon(item.delivery);
    }
  }
  release_batch();
  phase_ = Phase::idle;
  paused_until_ = 0;
  timer_.cancel();
}

}  // namespace brokersim
