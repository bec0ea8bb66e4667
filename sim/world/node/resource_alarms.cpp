#include "sim/world/node/resource_alarms.hpp"

namespace brokersim {

ResourceAlarms::ResourceAlarms(Engine& engine, const BrokerSpec& spec, const Bookkeeper& bookkeeper,
                               Callback on_cleared)
    : engine_(engine),
      bookkeeper_(bookkeeper),
      on_cleared_(on_cleared),
      nodes_(spec.nodes),
      gauges_{{{spec.memory_alarm, second}, {spec.disk_alarm, 100 * millisecond}}},
      look_timer_(engine, Callback::to<&ResourceAlarms::look>(this)),
      end_timer_(engine, Callback::to<&ResourceAlarms::update>(this)) {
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

void ResourceAlarms::inject(core::NodeId node, Time until) {
  injected_until_.at(node) = std::max(injected_until_.at(node), until);
  update();
}

void ResourceAlarms::on_stopped(core::NodeId node) {
  injected_until_.at(node) = 0;
  update();
}

void ResourceAlarms::set_partition(const core::Partition& partition) {
  partition_ = partition;
  update();
}

void ResourceAlarms::update() {
  const Time now = engine_.now();
  Time next_end = never;
  for (core::NodeId source = 0; source < core::most_nodes; ++source) {
    const bool is_alarmed = injected_until_.at(source) > now;
    next_end = is_alarmed ? std::min(next_end, injected_until_.at(source)) : next_end;
    for (core::NodeId node = 0; node < nodes_; ++node) {
      if (!partition_.separates(node, source) || partition_.has_given_up(node, source)) {
        known_.at(node)[source] = is_alarmed && !partition_.separates(node, source);
      }
    }
  }
  end_timer_.set(next_end);
  const bool is_known = std::any_of(known_.begin(), known_.end(), [](const auto& sources) { return sources.any(); });
  const bool was_on = std::exchange(is_on_, is_known || is_raised_by_backlog());
  if (is_on_ && !was_on) {
    ++times_raised_;
    raised_at_ = now;
  } else if (was_on && !is_on_) {
    time_on_ += now - raised_at_;
  }
  if (was_on && !is_raised_by_backlog()) {
    on_cleared_();
  }
}

}  // namespace brokersim
