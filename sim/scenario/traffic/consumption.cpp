#include "sim/scenario/traffic/consumption.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

namespace brokersim::traffic {
namespace {

constexpr double assumed_prefetch = 100;

/// One consumer without a limit takes the limit off the queue.
double common_prefetch(const std::vector<double>& all) {
  return std::ranges::min(all) == 0 ? 0
                                    : std::accumulate(all.begin(), all.end(), 0.0) / static_cast<double>(all.size());
}

}  // namespace

Consumption::Consumption(const Router& router, const Readings& readings, Address queue, const Reading& reading)
    : router_(router),
      readings_(readings),
      queue_(std::move(queue)),
      totals_(reading.totals),
      levels_(reading.levels.value_or(Levels{})),
      flow_(reading.flow.value_or(Flow{})) {
  find_subscribers();
  // Chance puts a few messages in front of any busy consumer. Without a prefetch limit, they wait unacknowledged.
  const double backlog = std::max(20.0, 2 * calls_per_second());
  const bool piles_up_unacked = levels_.unacked > backlog && flow_.unacked_growth > 0.05 * flow_.per_second.delivered &&
                                levels_.unacked > flow_.unacked_growth * flow_.seconds;
  is_saturated_ = count_ > 0 && (levels_.ready > backlog || piles_up_unacked);
  if (!prefetch_ && is_saturated_ && !piles_up_unacked && levels_.unacked >= workers()) {
    prefetch_ = levels_.unacked / workers();
  }
  // A consumer with room left in its prefetch is not what holds the messages up.
  if (prefetch_ > 0 && acks_ != false && !polls_ && !piles_up_unacked &&
      levels_.unacked < std::floor(prefetch_.value_or(0) * workers() / 2)) {
    is_saturated_ = false;
  }
  find_failure_share();
}

void Consumption::find_subscribers() {
  const Counts& counted = flow_.per_second.deliveries() > 0 ? flow_.per_second : totals_;
  if (counted.deliveries() > 0) {
    acks_ = counted.delivered >= counted.auto_acked;
  }
  std::vector<double> prefetches;
  double listed = 0;
  if (const auto found = readings_.subscribers.find(queue_); found != readings_.subscribers.end()) {
    listed = static_cast<double>(found->second.size());
    for (const auto& [tag, subscriber] : found->second) {
      const auto shared = readings_.global_prefetches.find(subscriber.channel);
      if (subscriber.acks) {
        prefetches.push_back(subscriber.prefetch == 0 && shared != readings_.global_prefetches.end()
                                 ? shared->second
                                 : subscriber.prefetch);
      }
    }
    acks_ = acks_.value_or(2 * static_cast<double>(prefetches.size()) >= listed);
  } else if (const auto scraped = readings_.prefetches.find(queue_); scraped != readings_.prefetches.end()) {
    prefetches = scraped->second;
  }
  if (!prefetches.empty()) {
    prefetch_ = common_prefetch(prefetches);
  }
  count_ = levels_.consumers.value_or(listed);
  // Clients that poll, or that come and go, take messages without being counted.
  if (count_ == 0 && flow_.per_second.deliveries() > 0) {
    polls_ = 2 * flow_.per_second.fetched > flow_.per_second.deliveries();
    count_ = std::max(listed, 1.0);
    count_evidence_ = listed > 0 ? Evidence::measured : Evidence::assumed;
  }
  if (router_.shovel_of(queue_) != nullptr) {
    count_ = std::max(0.0, count_ - 1);
  }
}

// No counter has the failures. They are the deliveries that were not acknowledged and are not in flight.
void Consumption::find_failure_share() {
  if (acks_ != true || !flow_.counts_deliveries) {
    return;
  }
  // Channels and queues report at different moments, up to five seconds apart.
  double doubt =
      3 + 3 * std::sqrt(levels_.unacked) + flow_.per_second.delivered / 4 + 5 * std::abs(flow_.unacked_growth);
  if (prefetch_ > 0) {
    doubt = std::min(doubt, prefetch_.value_or(0) * count_ + 1);
  }
  const auto share_of = [&](double settled, double acked) { return settled - acked > doubt ? 1 - acked / settled : 0; };
  failure_share_ = share_of(totals_.delivered - levels_.unacked, totals_.acked);
  // The totals are the larger sample, but they also remember trouble that is over.
  const double settled = (flow_.per_second.delivered - flow_.unacked_growth) * flow_.seconds;
  const double failed = settled - flow_.per_second.acked * flow_.seconds;
  if (settled > 0 &&
      std::abs(failed - failure_share_ * settled) > 2 * doubt + 3 * std::sqrt(failure_share_ * settled)) {
    failure_share_ = share_of(settled, settled - failed);
  }
}

double Consumption::calls_per_second() const {
  return flow_.counts_deliveries ? std::max(0.0, flow_.per_second.deliveries() - std::max(0.0, flow_.unacked_growth))
                                 : std::max(0.0, flow_.per_second.published - flow_.growth);
}

double Consumption::workers() const {
  return router_.find_queue(queue_)->settings().single_active_consumer ? 1 : std::max(count_, 1.0);
}

double Consumption::redelivered_share() const {
  // Of the two spans, the share comes from the one that the failure share came from.
  const double lately = flow_.per_second.delivered > 0 ? flow_.per_second.redelivered / flow_.per_second.delivered : 0;
  const double overall = totals_.delivered > 0 ? totals_.redelivered / totals_.delivered : 0;
  const double failed_overall = totals_.delivered > 0 ? 1 - (totals_.acked + levels_.unacked) / totals_.delivered : 0;
  return std::abs(failed_overall - failure_share_) < failure_share_ / 10 ? overall : lately;
}

bool Consumption::settles_both_ways() const {
  const double part = failure_share_ > 0 ? redelivered_share() / failure_share_ : 0;
  return part > 0.2 && part < 0.8;
}

std::pair<bool, Evidence> Consumption::requeues() const {
  const Evidence evidence = settles_both_ways() ? Evidence::assumed : Evidence::measured;
  if (redelivered_share() < 0.2 * failure_share_ || router_.find_queue(queue_)->type() != core::QueueType::quorum) {
    return {redelivered_share() >= 0.2 * failure_share_, evidence};
  }
  // A quorum queue also counts as redelivered what comes back from a retry queue. So that queue has to tell.
  for (const std::string& name : router_.dead_letter_targets(queue_)) {
    const Address next{queue_.first, name};
    if (!router_.dead_letter_targets(next).contains(queue_.second)) {
      continue;
    }
    if (readings_.fullest(next).messages() > 0) {
      return {false, Evidence::measured};
    }
    const Time wait = router_.find_queue(next)->settings().message_ttl;
    const bool would_show = readings_.queues.contains(next) &&
                            (wait == never || to_seconds(wait) * failure_share_ * calls_per_second() >= 5);
    return {would_show, would_show ? evidence : Evidence::assumed};
  }
  return {true, evidence};
}

double Consumption::removed_per_second() const {
  return calls_per_second() * (failure_share_ > 0 && requeues().first ? 1 - failure_share_ : 1);
}

double Consumption::longest_rtt() const {
  const double window = polls_ ? 1 : acks_ == false ? 0 : prefetch_.value_or(assumed_prefetch);
  return window > 0 && calls_per_second() > 0 ? window * workers() / calls_per_second() : HUGE_VAL;
}

void Consumption::describe_time(DocumentNode& consumer, double rtt) const {
  // The time from one call to the next, of which a consumer with one message at a time spends a round trip waiting.
  const double cycle = workers() / std::max(calls_per_second(), 1 / flow_.seconds / 1000);
  const double waiting = polls_ || (acks_ != false && prefetch_ > 0 && prefetch_ < 1.5) ? rtt : 0;
  if (is_stuck()) {
    put(consumer, "handler.time", "10min", Evidence::assumed);
  } else if (is_saturated_) {
    put(consumer, "handler.time", time_text(cycle - waiting), count_evidence_);
  } else {
    // The cycle is only an upper bound. Half of it neither overloads the system as measured nor makes handlers free.
    constexpr double longest = 1;
    constexpr double when_idle = 0.05;
    put(consumer, "handler.time",
        time_text(calls_per_second() > 0 ? std::min(longest, (cycle - waiting) / 2) : when_idle), Evidence::assumed);
  }
}

void Consumption::describe(DocumentNode& consumer, double rtt) const {
  put(consumer, "instances", fmt::format("{:.0f}", count_), count_evidence_);
  if (polls_) {
    put(consumer, "fetch", "get", Evidence::measured);
  } else if (acks_ != false) {
    put(consumer, "prefetch", fmt::format("{:.0f}", std::min(prefetch_.value_or(assumed_prefetch), 65535.0)),
        prefetch_ ? Evidence::measured : Evidence::assumed);
  }
  put(consumer, "ack", acks_ != false ? "after_handler" : "no_ack", acks_ ? Evidence::measured : Evidence::assumed);
  describe_time(consumer, rtt);
  if (failure_share_ > 0) {
    const auto [is_requeued, evidence] = requeues();
    // Where both happen, the requeues are what loads the consumers.
    const double share = is_requeued && settles_both_ways() ? redelivered_share() : failure_share_;
    put(consumer, "handler.failure_rate", fmt::format("{:.3g}", share), Evidence::measured);
    put(consumer, "handler.on_failure", is_requeued ? "nack_requeue" : "reject", evidence);
  } else if (!flow_.counts_deliveries) {
    put(consumer, "handler.failure_rate", "0", Evidence::assumed);
  }
}

}  // namespace brokersim::traffic
