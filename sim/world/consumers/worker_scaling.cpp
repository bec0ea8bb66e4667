#include "sim/world/consumers/worker_scaling.hpp"

#include "sim/world/consumers/consumer.hpp"

namespace brokersim {
namespace {

/// The container's triggers are 10, and it acts on the second cycle after them. An idle cycle takes a second.
constexpr std::uint32_t cycles_before_scaling = 12;
constexpr Time idle_before_stopping = cycles_before_scaling * second;

}  // namespace

WorkerScaling::WorkerScaling(ConsumerInstance& instance)
    : instance_(instance),
      engine_(instance.process().cluster().engine()),
      add_timer_(instance.process().cluster().engine(), Callback::to<&WorkerScaling::add_worker>(this)),
      stop_timer_(instance.process().cluster().engine(), Callback::to<&WorkerScaling::stop_idle_worker>(this)) {}

void WorkerScaling::on_call_over(const Subscription& subscription, Time began_at) {
  Streak& streak = streaks_[&subscription];
  streak = {began_at - streak.idle_since < second ? streak.calls + 1 : 1, engine_.now()};
  if (streak.calls == cycles_before_scaling) {
    streak.calls = 0;
    add_timer_.set(engine_.now() >= may_add_at_ ? engine_.now() : never);
  }
}

void WorkerScaling::add_worker() {
  if (instance_.subscriptions().size() < instance_.consumer().spec().max_concurrency &&
      instance_.process().is_running() && !instance_.shutdown().is_under_way()) {
    streaks_[&instance_.add_subscription()] = {0, engine_.now()};
    may_add_at_ = engine_.now() + 10 * second;
    stop_timer_.set(engine_.now() + idle_before_stopping, true);
  }
}

// The broker serves consumers in turn, so the newest one is as idle as any.
void WorkerScaling::stop_idle_worker() {
  const Time now = engine_.now();
  const Subscription& newest = instance_.subscriptions().back();
  const Time idle_since = newest.in_flight() == 0 && newest.is_open() ? streaks_[&newest].idle_since : now;
  if (now >= std::max(idle_since + idle_before_stopping, may_stop_at_) && instance_.process().is_running()) {
    instance_.remove_subscription();
    may_stop_at_ = now + minute;
  }
  if (instance_.subscriptions().size() > instance_.consumer().spec().concurrency) {
    stop_timer_.set(std::max({idle_since + idle_before_stopping, may_stop_at_, now + second}), true);
  }
}

void WorkerScaling::on_restart() {
  while (instance_.subscriptions().size() > instance_.consumer().spec().concurrency) {
    instance_.remove_subscription();
  }
  streaks_.clear();
  may_add_at_ = may_stop_at_ = 0;
  stop_timer_.set(never);
}

}  // namespace brokersim
