#include "sim/world/consumers/behaviour.hpp"

#include <utility>

namespace brokersim {

namespace {

const MessageClass& class_of(Cluster& cluster, std::uint32_t kind) { return *cluster.ledger().kind(kind).message; }

/// Whether a call that has lost its channel is made again, and takes as long.
bool repeats_cut_calls(const ConsumerSpec& consumer, const HandlerSpec& handler) {
  return consumer.settles_after_handler() && consumer.deduplicate == Deduplication::none &&
         !consumer.sends_stale_tags && handler.time.is_constant();
}

/// The broker closes the channel at the tick after the consumer timeout, and a silent connection by the third
/// heartbeat.
bool outlasts_its_channel(const BrokerSpec& broker, const core::Queue& queue, const ConsumerSpec& consumer,
                          const HandlerSpec& handler) {
  const Time heartbeat = consumer.heartbeat.value_or(broker.heartbeat);
  const bool starves = handler.blocks_heartbeats && heartbeat > 0 && handler.time.center > 3 * heartbeat;
  const core::BrokerConfig limits = broker.limits();
  const Time slack = limits.times_out_each_delivery ? millisecond : limits.channel_tick_interval;
  const bool times_out = handler.time.center - slack > queue.settings().consumer_timeout;
  const bool comes_back = limits.times_out_each_delivery ? consumer.on_cancel != OnCancel::ignore
                                                         : consumer.on_channel_error != OnChannelError::stop;
  return repeats_cut_calls(consumer, handler) && !consumer.max_restarts &&
         (starves ? consumer.reconnects : times_out && comes_back);
}

}  // namespace

std::optional<core::method::Outcome> outcome_of(SettleAction action) {
  switch (action) {
    case SettleAction::reject:
    case SettleAction::nack: return core::method::Outcome::discard;
    case SettleAction::reject_requeue:
    case SettleAction::nack_requeue: return core::method::Outcome::requeue;
    case SettleAction::hold: return std::nullopt;
    default: return core::method::Outcome::ack;
  }
}

Behaviour::Behaviour(Cluster& cluster, const ConsumerSpec& consumer, const core::Queue& queue, std::uint32_t kind,
                     Dice consumer_dice, std::deque<Downstream>& downstreams, const Rivals& rivals)
    : handler(consumer.handler_for(class_of(cluster, kind).name)),
      dice(consumer_dice.with(cluster.ledger().names().publishers[cluster.ledger().kind(kind).publisher])),
      class_name(cluster.ledger().kind(kind).class_name),
      duration_(cluster.scenario().duration),
      is_random_((handler.failure_rate > 0 && handler.failure_rate < 1) || !handler.downstream.empty() ||
                 handler.give_up || handler.function || consumer.deduplicate != Deduplication::none),
      restarts_for_ever_(handler.takes_down == FailureScope::call || !consumer.max_restarts) {
  for (Downstream& each : downstreams) {
    downstream = each.name() == handler.downstream ? &each : downstream;
  }
  const MessageClass& original = class_of(cluster, kind);
  const auto conclusion = [&](SettleAction action, const std::optional<OnwardSpec>& publish,
                              std::int64_t most_retries) {
    return Conclusion{consumer.ack == AckMode::never ? SettleAction::hold : action,
                      publish ? std::make_unique<OnwardRoute>(cluster, *publish, original, most_retries) : nullptr};
  };
  const Ending ending = consumer.ending_of(handler);
  success = conclusion(handler.holds_on_success ? SettleAction::hold : SettleAction::ack, handler.publish, 0);
  failure = conclusion(ending.action, ending.publish, handler.give_up ? handler.give_up->after : 0);
  if (handler.give_up) {
    give_up = conclusion(handler.give_up->settle, handler.give_up->publish, 0);
  }
  compare_rivals(cluster, consumer, queue, original.name, rivals);
}

void Behaviour::compare_rivals(const Cluster& cluster, const ConsumerSpec& consumer, const core::Queue& queue,
                               const std::string& name, const Rivals& rivals) {
  const Ending own = consumer.ending_of(handler);
  for (const ConsumerSpec* each : rivals) {
    const ConsumerSpec& other = *each;
    const HandlerSpec& rival = other.handler_for(name);
    const Ending ending = other.ending_of(rival);
    all_fail_ &= rival.failure_rate == 1;
    all_share_downstream_ &= rival.downstream == handler.downstream;
    all_end_alike_ &= other.settles_after_handler() && outcome_of(ending.action) == outcome_of(own.action) &&
                      ending.publish.has_value() == own.publish.has_value() &&
                      rival.give_up.has_value() == handler.give_up.has_value() &&
                      rival.publish.has_value() == handler.publish.has_value();
    all_nack_ &= ending.action == SettleAction::nack_requeue && rival.takes_down == FailureScope::call;
    all_repeat_cut_calls_ &= repeats_cut_calls(other, rival) && other.reconnects;
    shortest_call_ = std::min(shortest_call_, rival.time.center);
    any_blocks_heartbeats_ |= rival.blocks_heartbeats;
    all_outlast_their_channel_ &= outlasts_its_channel(cluster.scenario().broker, queue, other, rival);
  }
  may_loop_ = all_fail_ || all_outlast_their_channel_ || success.route;
}

// A TTL that outlasts the run ends nothing within it.
bool Behaviour::requeues_to_the_end(const core::Queue& queue, const core::Message& message, const Record& record,
                                    bool is_failure) const {
  return !queue.settings().limits_requeues(is_failure) &&
         std::min(queue.settings().message_ttl, message.content->ttl()) >= duration_ - record.produced_at;
}

bool Behaviour::always_outlasts(Time timeout, const core::Queue& queue, const core::Message& message,
                                const Record& record) const {
  return all_repeat_cut_calls_ && shortest_call_ > timeout && requeues_to_the_end(queue, message, record, true);
}

bool Behaviour::has_run_out(const core::Queue& queue, const core::Content& content) const {
  return content.rejections_in(queue.name()) + RepublishCounts::of(content).retries >= handler.give_up->after;
}

bool Behaviour::comes_back(const Conclusion& conclusion, const core::Queue& queue, const core::Message& message,
                           const Record& record) const {
  const core::Content& content = *message.content;
  // From RabbitMQ 4.3 on, neither a timeout nor a nack counts towards the delivery limit.
  const bool is_failure = all_outlast_their_channel_ ? any_blocks_heartbeats_ : !all_nack_;
  const bool is_requeued = requeues_to_the_end(queue, message, record, is_failure);
  if (all_outlast_their_channel_) {
    return is_requeued;
  }
  const bool has_gone_round = conclusion.route && !record.met_chance && conclusion.route->has_gone_round(content);
  if (&conclusion == &success) {
    return has_gone_round && all_end_alike_;
  }
  const bool always_fails = all_fail_ || (all_share_downstream_ && downstream != nullptr && downstream->always_fails());
  if (!always_fails || !all_end_alike_ || !restarts_for_ever_) {
    return false;
  }
  const std::optional<core::method::Outcome> outcome = outcome_of(conclusion.action);
  if (outcome == core::method::Outcome::requeue || (!outcome && handler.takes_down >= FailureScope::channel)) {
    return is_requeued && !(handler.give_up && conclusion.route);
  }
  // A message that has been round twice has a way back that depends on nothing that changes between rounds.
  const bool is_last_resort = !handler.give_up || &conclusion == &give_up;
  // Behind a shovel, x-death may start anew in each round, but the count of hops goes on.
  const std::int64_t rejections = content.rejections_in(queue.name());
  const bool was_round_twice =
      rejections >= 2 ||
      (rejections > 0 && std::cmp_greater(RepublishCounts::of(content).hops, queue.vhost().all_queues().size()));
  return outcome == core::method::Outcome::discard && is_last_resort ? was_round_twice : has_gone_round;
}

}  // namespace brokersim
