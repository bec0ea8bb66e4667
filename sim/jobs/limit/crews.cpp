#include "sim/jobs/limit/crews.hpp"

#include <limits>

namespace brokersim::limit {
namespace {

/// What some consuming processes have for one queue.
struct Means {
  double workers = 0;
  double busy_workers = 0;
  double prefetch = 0;
};

/// Whether a delivery takes up prefetch only for as long as it must: on its way, in the handler, and until its
/// acknowledgement has arrived.
bool frees_prefetch_at_once(const ConsumerInstance& instance, const Feed& feed) {
  const ConsumerSpec& spec = feed.consumer().spec();
  const auto keeps_some = [&](const Subscription& each) { return !each.held().empty() || each.is_jammed(feed); };
  return spec.window() > 0 && spec.batch.size == 1 && has_fixed_capacity(spec) &&
         std::ranges::none_of(instance.subscriptions(), keeps_some);
}

Means means_of(const ConsumerInstance& instance, const Feed& feed, double busy_workers) {
  const ConsumerSpec& spec = feed.consumer().spec();
  Means means{.workers = static_cast<double>(std::max(spec.concurrency, spec.max_concurrency)),
              .busy_workers = busy_workers};
  auto channels = static_cast<double>(instance.subscriptions().size());
  if (feed.queue().settings().single_active_consumer) {
    means.workers = spec.concurrency / std::min<double>(channels, spec.concurrency);
    channels = 1;
  }
  means.prefetch =
      frees_prefetch_at_once(instance, feed) ? channels * spec.prefetch : std::numeric_limits<double>::infinity();
  return means;
}

}  // namespace

bool has_fixed_capacity(const ConsumerSpec& consumer) {
  const auto waits = [](const HandlerSpec& handler) { return handler.delay.mean() > 0; };
  return consumer.max_concurrency <= consumer.concurrency && !consumer.polls && !waits(consumer.handler) &&
         std::ranges::none_of(consumer.class_handlers, waits);
}

Crews::Crews(World& world)
    : world_(world), start_(world.now()), timer_(world.cluster().engine(), Callback::to<&Crews::look>(this)) {
  for (const Feed& feed : world.feeds()) {
    queues_[feed.account()].feeds.push_back(&feed);
    for (const ConsumerInstance& instance : feed.consumer().instances()) {
      busy_at_start_[&instance] = instance.statistics().busy;
    }
  }
  timer_.set_background(true);
  look();
}

void Crews::look() {
  for (auto& [account, queue] : queues_) {
    queue.unacked += queue.feeds.front()->queue().unacked();
  }
  // Enough for an error of under 1%. The moments are uneven, so that they do not fall in step with the arrivals.
  constexpr int all_looks = 4096;
  if (++looks_ < all_looks) {
    const double share = (looks_ + Dice(0).with(looks_).unit()) / all_looks;
    timer_.set(start_ + static_cast<Time>(share * static_cast<double>(world_.scenario().duration - start_)));
  }
}

Crew Crews::of(Account account) const {
  const Watched& queue = queues_.at(account);
  Crew crew;
  Means all;
  for (const Feed* feed : queue.feeds) {
    crew.has_fixed_capacity &= has_fixed_capacity(feed->consumer().spec());
    for (const ConsumerInstance& instance : feed->consumer().instances()) {
      if (std::ranges::all_of(instance.subscriptions(), [&](const auto& each) { return each.has_left(*feed); })) {
        continue;
      }
      const Time busy = instance.statistics().busy - busy_at_start_.at(&instance);
      const Means one = means_of(instance, *feed, to_seconds(busy) / to_seconds(world_.now() - start_));
      if (!feed->queue().settings().single_active_consumer) {
        all = {all.workers + one.workers, all.busy_workers + one.busy_workers, all.prefetch + one.prefetch};
      } else if (one.busy_workers >= all.busy_workers) {
        all = one;
      }
    }
  }
  if (all.workers > 0) {
    crew.busy = std::min(1.0, all.busy_workers / all.workers);
    crew.prefetch_in_use = std::min(1.0, static_cast<double>(queue.unacked) / looks_ / all.prefetch);
  }
  return crew;
}

}  // namespace brokersim::limit
