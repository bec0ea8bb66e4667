// The part of a worker that concludes a batch once its calls are over.

#include "sim/world/consumers/consumer.hpp"

namespace brokersim {

void Worker::publish_copies() {
  Time deadline = engine_.now() + forever;
  unconfirmed_ = 0;
  for (std::size_t index = 0; index < batch_.size(); ++index) {
    Item& item = batch_[index];
    OnwardRoute* route = item.conclusion->route.get();
    if (route == nullptr) [[likely]] {
      continue;
    }
    const OnwardSpec& onward = route->spec();
    OnwardChannel& channel =
        spec_.publishes_on_consuming_channel ? subscription_ : instance_.onward_channel(onward.confirms);
    if (spec_.publishes_on_consuming_channel ? subscription_.is_live(item.delivery) : channel.is_open()) {
      core::Message copy = item.delivery.message;
      copy.content = &route->content_after(*copy.content, item.leg.branch);
      ledger_.paths().label(*copy.content, ledger_[copy.ticket].kind, item.leg,
                            spec_.shovel                                  ? Paths::Reason::moved
                            : item.conclusion != &item.behaviour->success ? Paths::Reason::detour
                            : route->changes_key()                        ? Paths::Reason::new_event
                                                                          : Paths::Reason::success);
      channel.publish(copy, onward, {this, round_, index});
      item.was_sent = true;
      item.is_published = !onward.confirms;
      unconfirmed_ += onward.confirms ? 1 : 0;
      deadline = onward.confirms && onward.timeout ? std::min(deadline, engine_.now() + *onward.timeout) : deadline;
    }
  }
  wait(Phase::confirming, unconfirmed_ > 0 ? deadline : engine_.now());
}

void Worker::on_confirm(std::uint64_t round, std::size_t index, bool is_stored) {
  if (round == round_ && phase_ == Phase::confirming) {
    batch_[index].is_published = is_stored;
    if (--unconfirmed_ == 0) {
      timer_.set_background(false);
      timer_.set(std::max(engine_.now(), paused_until_));
    }
  }
}

// If the onward publish throws or is not confirmed, the delivery is requeued, as after any other exception.
SettleAction Worker::action_of(const Item& item) {
  const bool is_unpublished = item.conclusion->route && !item.is_published;
  return is_unpublished && item.conclusion->action != SettleAction::hold ? SettleAction::nack_requeue
                                                                         : item.conclusion->action;
}

void Worker::settle() {
  const Item& leader = culprit_ != nullptr ? *culprit_ : batch_.front();
  const FailureScope scope = culprit_ != nullptr ? leader.behaviour->handler.takes_down : FailureScope::call;
  const Time timeout = instance_.process().ending_timeout(subscription_.is_live(leader.delivery));
  const bool is_cut_off = timeout != never && leader.behaviour->always_outlasts(
                                                  timeout, leader.delivery.feed->queue(), leader.delivery.message,
                                                  ledger_[leader.delivery.message.ticket]);
  const bool is_futile =
      is_cut_off ||
      leader.behaviour->is_futile(*leader.conclusion, leader.delivery.feed->queue(), leader.delivery.message,
                                  ledger_[leader.delivery.message.ticket]) ||
      (spec_.shovel && instance_.shovel()->is_refused_for_good(leader));
  subscription_.count_call(*leader.delivery.feed, is_futile, is_cut_off || scope >= FailureScope::channel);
  for (std::size_t index = 0; index < batch_.size(); ++index) {
    const Item& item = batch_[index];
    ledger_.debt(item.delivery.message.ticket, item.leg).is_looping =
        is_futile &&
        (&item == &leader || (culprit_ != nullptr && outcome_of(action_of(item)) != core::method::Outcome::ack));
    const bool is_covered_by_next =
        spec_.settles_multiple && index + 1 < batch_.size() && action_of(batch_[index + 1]) == action_of(item) &&
        batch_[index + 1].delivery.tag > item.delivery.tag && batch_[index + 1].delivery.epoch == item.delivery.epoch;
    settle(item, is_covered_by_next);
  }
  const auto cause = scope >= FailureScope::channel
                         ? trigger(scope == FailureScope::channel ? "closed the channel" : "crashed the process")
                         : nullptr;
  release_batch();
  phase_ = Phase::restarting;
  if (scope != FailureScope::call) [[unlikely]] {
    take_down(scope, cause);
  }
}

void Worker::settle(const Item& item, bool is_covered_by_next) {
  const Ticket ticket = item.delivery.message.ticket;
  const bool is_success = item.conclusion == &item.behaviour->success;
  const bool is_done = item.conclusion->route ? item.was_sent : is_success;
  if (spec_.shovel) [[unlikely]] {
    instance_.shovel()->on_settled(item);
  }
  if (spec_.deduplicate != Deduplication::none && is_success && (item.is_published || !item.conclusion->route)) {
    instance_.mark_finished(ticket, item.leg);
  }
  if (spec_.ack == AckMode::no_ack || spec_.ack == AckMode::before_handler) {
    if (!is_done) {
      subscription_.abandon(item.delivery);
    }
    return;
  }
  const SettleAction action = action_of(item);
  if (action == SettleAction::ack && !is_done && subscription_.is_live(item.delivery)) {
    ledger_.drop(ticket, item.leg, Cause::failure_acked, consumer_.index());
  }
  const bool can_be_covered =
      action == SettleAction::ack || action == SettleAction::nack || action == SettleAction::nack_requeue;
  if (!is_covered_by_next || !can_be_covered) {
    subscription_.settle(item.delivery, action, true);
  }
  if (!is_success && culprit_ == &item && item.behaviour->handler.settles_twice && action != SettleAction::hold)
      [[unlikely]] {
    subscription_.settle(item.delivery, action, false);
  }
}

void Worker::take_down(FailureScope scope, const std::shared_ptr<const std::string>& cause) {
  Process& process = instance_.process();
  const Time downtime = process.take_restart(spec_);
  if (scope == FailureScope::worker) {
    wait(Phase::restarting, engine_.now() + downtime);
  } else if (scope == FailureScope::channel) {
    subscription_.blame_all(cause);
    subscription_.close(downtime);
  } else {
    instance_.blame_all(cause);
    process.crash(engine_.now() + downtime);
  }
}

void Worker::release_batch() {
  instance_.statistics().busy += batch_.empty() ? 0 : engine_.now() - began_at_;
  for (const Item& item : batch_) {
    ledger_.release(item.delivery.message.ticket);
  }
  batch_.clear();
}

}  // namespace brokersim
