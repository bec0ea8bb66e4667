#include "sim/world/consumers/shutdown.hpp"

#include "sim/world/consumers/consumer.hpp"

namespace brokersim {

Shutdown::Shutdown(Process& process)
    : process_(process),
      engine_(process.cluster().engine()),
      exit_timer_(engine_, Callback::to<&Shutdown::exit>(this)) {}

void Shutdown::signal(Time until) {
  if (process_.is_alive()) {
    begin(until - engine_.now(), true);
  } else {
    process_.crash(until);
  }
}

bool Shutdown::give_up(const ClientSpec& spec) {
  const Time downtime = process_.take_restart(spec);
  begin(downtime, false);
  return downtime < forever;
}

void Shutdown::begin(Time downtime, bool has_grace_period) {
  Time limit = forever;
  for (const ConsumerInstance* instance : instances_) {
    const ConsumerSpec& spec = instance->consumer().spec();
    limit = std::min({limit, spec.on_stop == OnStop::exit ? 0 : spec.stop_timeout.value_or(forever),
                      has_grace_period ? spec.grace_period : forever});
  }
  downtime_ = std::max(downtime_, downtime);
  if (limit == 0) {
    exit();
    return;
  }
  exit_timer_.set(std::min(exit_timer_.due(), engine_.now() + limit));
  if (!std::exchange(is_under_way_, true)) {
    for (ConsumerInstance* instance : instances_) {
      instance->wind_down();
    }
  }
}

// The exit is an event of its own, since the caller is in the middle of a consumer's work.
void Shutdown::review() {
  if (std::all_of(instances_.begin(), instances_.end(), std::mem_fn(&ConsumerInstance::has_wound_down))) {
    exit_timer_.set(engine_.now());
  }
}

void Shutdown::exit() {
  for (ConsumerInstance* instance : instances_) {
    instance->count_interrupted_calls();
  }
  process_.crash(engine_.now() + downtime_);
}

void Shutdown::on_crash() {
  if (std::exchange(is_under_way_, false)) {
    over_at_ = engine_.now() + downtime_;
  }
  downtime_ = 0;
  exit_timer_.set(never);
}

}  // namespace brokersim
