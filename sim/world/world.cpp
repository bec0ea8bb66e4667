#include "sim/world/world.hpp"

namespace brokersim {

World::World(const Scenario& scenario, TraceSink* trace) : deployment_(engine_, scenario, trace) {
  for (std::size_t index = 0; index < scenario.faults.size(); ++index) {
    faults_.emplace_back(deployment_, index);
  }
  deployment_.ledger.begin_trace();
}

void World::play_out(Time cut, Time load_until) {
  cluster().bookkeeper().spare_parked_from(cut);
  for (Publisher& publisher : deployment_.publishers) {
    publisher.workload().end_at(load_until);
  }
}

void World::run(const Progress& progress) {
  advance(scenario().duration, progress);
  finish();
}

void World::advance(Time until, const Progress& progress) {
  // A run that is in a livelock would only go round again.
  if (outcome_ != Outcome::livelock) {
    within_memory([&] { outcome_ = simulate(until, progress); });
  }
  assert(queues_add_up());
}

void World::finish() {
  within_memory([&] { conclude(); });
}

void World::finish(Outcome outcome, std::vector<Wait> waits) {
  outcome_ = outcome;
  waits_ = std::move(waits);
  finish();
}

void World::within_memory(const std::function<void()>& work) {
  try {
    emergency_memory_.reserve(std::size_t{64} << 10U);
    work();
  } catch (const std::bad_alloc&) {
    emergency_memory_ = std::vector<char>();
    throw InputError(describe_exhaustion());
  }
}

void World::conclude() {
  if (outcome_ == Outcome::time_limit && has_stalled_under_load()) {
    outcome_ = Outcome::stalled;
  }
  if (outcome_ == Outcome::stalled) {
    list_waits();
  }
  for (Fault& fault : faults_) {
    fault.finish(outcome_ == Outcome::drained);
  }
  if (take_census() && outcome_ == Outcome::time_limit && !fault_may_end_loop()) {
    outcome_ = Outcome::livelock;
  }
  cluster().ledger().close();
}

Outcome World::simulate(Time until, const Progress& progress) {
  constexpr std::uint64_t steps_between_reports = 1U << 13U;
  constexpr std::uint64_t steps_between_memory_checks = 1U << 18U;
  // What falls due at the very end is outside the run, so that 10s at 100/s make 1000 messages.
  const Time last = scenario().duration - 1;
  const Time pause = std::clamp(until - 1, now(), last);
  // Far more than any scenario does at one moment, unless it is in a loop that takes no time.
  constexpr std::uint64_t most_timeless_steps = 100'000'000;
  std::pair<Time, std::uint64_t> last_moment;
  std::uint64_t timeless_steps = 0;
  for (std::uint64_t steps = 1;; ++steps) {
    Time limit = pause;
    if (!engine_.has_work()) [[unlikely]] {
      limit = next_awakening();
      if (limit > last) {
        return is_stalled() ? Outcome::stalled : Outcome::drained;
      }
      limit = std::min(limit, pause);
    }
    if (!engine_.step(limit) && now() == pause) {
      return Outcome::time_limit;
    }
    if (deployment_.shared.futile_calls >= suspicion_) [[unlikely]] {
      if (only_loops_are_left()) {
        return Outcome::livelock;
      }
      suspicion_ += suspicion_ / 2;
    }
    if (steps % steps_between_reports == 0) [[unlikely]] {
      events_ += steps_between_reports;
      const std::pair moment{now(), cluster().ledger().totals().produced};
      timeless_steps = std::exchange(last_moment, moment) == moment ? timeless_steps + steps_between_reports : 0;
      if (timeless_steps > most_timeless_steps) {
        return Outcome::livelock;
      }
      if (steps % steps_between_memory_checks == 0) {
        cluster().ledger().check_memory();
      }
      if (progress) {
        progress(fraction_done());
      }
    }
  }
}

Time World::next_awakening() {
  Time earliest =
      std::min({cluster().broker().next_timeout(), cluster().alarms().next_change(), operator_.next_fruitful_look()});
  for (const Consumer& consumer : consumers()) {
    if (consumer.spec().polls) {
      consumer.for_each_subscription(
          [&](const Subscription& subscription) { earliest = std::min(earliest, subscription.fruitful_poll()); });
    }
  }
  return earliest;
}

double World::fraction_done() const {
  double least_produced = 1;
  for (const Publisher& publisher : publishers()) {
    const PublisherSpec& spec = publisher.spec();
    const bool is_counted = spec.count && *spec.count > 0 && !spec.until;
    const auto issued = static_cast<double>(publisher.workload().issued());
    least_produced = std::min(least_produced, is_counted ? issued / static_cast<double>(*spec.count) : 0);
    if (!is_counted) {
      break;
    }
  }
  return std::max(least_produced, static_cast<double>(now()) / static_cast<double>(scenario().duration));
}

}  // namespace brokersim
