#include "sim/world/node/resource_alarms.hpp"

namespace brokersim {

ResourceAlarms::ResourceAlarms(Engine& engine, const BrokerSpec& spec, const Bookkeeper& bookkeeper,
                               Callback on_cleared)
    : engine_(engine),
      bookkeeper_(bookkeeper),
      on_cleared_(on_cleared),
      gauges_{{{spec.memory_alarm, second}, {spec.disk_alarm, 100 * millisecond}}},
      look_timer_(engine, Callback::to<&ResourceAlarms::look>(this)),
      injected_(engine, Callback::to<&ResourceAlarms::update>(this)) {
  look_timer_.set_background(true);
  look();
}

bool ResourceAlarms::reads_over(const Gauge& gauge) const {
  return gauge.watermark && (bookkeeper_.queued_messages() > gauge.watermark->messages.value_or(never) ||
                             bookkeeper_.queued_bytes() > gauge.watermark->bytes.value_or(never));
}

Time ResourceAlarms::next_change() const {
  Time earliest = never;
  for (const Gauge& gauge : gauges_) {
    earliest = std::min(earliest, reads_over(gauge) != gauge.is_over ? gauge.next_look : never);
  }
  return earliest;
}

void ResourceAlarms::look() {
  Time next = never;
  for (Gauge& gauge : gauges_) {
    if (gauge.next_look <= engine_.now()) {
      gauge.is_over = reads_over(gauge);
      gauge.next_look = gauge.watermark ? engine_.now() + gauge.interval : never;
    }
    next = std::min(next, gauge.next_look);
  }
  if (next != never) {
    look_timer_.set(next);
  }
  update();
}

void ResourceAlarms::inject(Time until) {
  injected_.set(injected_.is_set() ? std::max(injected_.due(), until) : until);
  update();
}

void ResourceAlarms::update() {
  const bool was_on = std::exchange(is_on_, injected_.is_set() || is_raised_by_backlog());
  if (is_on_ && !was_on) {
    ++times_raised_;
    raised_at_ = engine_.now();
  } else if (was_on && !is_on_) {
    time_on_ += engine_.now() - raised_at_;
    on_cleared_();
  }
}

}  // namespace brokersim
