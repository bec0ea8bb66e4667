#include "sim/world/node/resource_alarms.hpp"

#include <limits>

namespace brokersim {

ResourceAlarms::ResourceAlarms(Engine& engine, const BrokerSpec& spec, const Bookkeeper& bookkeeper,
                               Callback on_cleared)
    : engine_(engine),
      bookkeeper_(bookkeeper),
      on_cleared_(on_cleared),
      nodes_(spec.nodes),
      look_timer_(engine, Callback::to<&ResourceAlarms::look>(this)),
      end_timer_(engine, Callback::to<&ResourceAlarms::update>(this)) {
  look_timer_.set_background(true);
  for (const Gauge& gauge : {Gauge{Resource::memory, spec.memory_alarm}, Gauge{Resource::disk, spec.disk_alarm}}) {
    if (gauge.watermark) {
      gauges_.push_back(gauge);
    }
  }
  look();
  if (spec.resources.is_given()) {
    const auto limit_of = [](std::optional<std::int64_t> bytes) {
      return bytes ? static_cast<double>(*bytes) : std::numeric_limits<double>::infinity();
    };
    footprint_.emplace(engine, spec);
    gauges_.push_back({Resource::memory, {}, limit_of(spec.resources.memory_limit(spec.release.version()))});
    gauges_.push_back({Resource::disk, {}, limit_of(spec.resources.disk_headroom())});
    look_soon();
  }
}

ResourceAlarms::Nodes ResourceAlarms::reads_over(const Gauge& gauge, const Footprint::Uses& uses) const {
  Nodes over;
  if (gauge.watermark) {
    return over.set(0, bookkeeper_.queued_messages() > gauge.watermark->messages.value_or(never) ||
                           bookkeeper_.queued_bytes() > gauge.watermark->bytes.value_or(never));
  }
  for (core::NodeId node = 0; node < nodes_; ++node) {
    over[node] = (gauge.resource == Resource::memory ? uses.at(node).memory : uses.at(node).disk) > gauge.limit;
  }
  return over & ~stopped_;
}

// RabbitMQ checks the disk more often the nearer it is to the limit, and seldom during the alarm.
Time ResourceAlarms::interval_of(const Gauge& gauge, const Footprint::Uses& uses) const {
  constexpr Time shortest = 100 * millisecond;
  constexpr Time longest = 10 * second;
  constexpr double assumed_bytes_per_second = 125e6;
  if (gauge.resource == Resource::memory || gauge.watermark) {
    return gauge.resource == Resource::memory ? second : shortest;
  }
  double room = gauge.limit;
  for (const Footprint::Use& use : uses) {
    room = std::min(room, gauge.limit - use.disk);
  }
  const double seconds = std::clamp(room / assumed_bytes_per_second, to_seconds(shortest), to_seconds(longest));
  return gauge.over.any() ? longest : static_cast<Time>(seconds * 1000) * millisecond;
}

bool ResourceAlarms::is_raised_by_backlog() const {
  return std::any_of(gauges_.begin(), gauges_.end(), [](const Gauge& gauge) { return gauge.over.any(); });
}

Time ResourceAlarms::next_change() const {
  const Footprint::Uses uses = footprint_ ? footprint_->uses() : Footprint::Uses{};
  Time earliest = never;
  for (const Gauge& gauge : gauges_) {
    bool may_change = reads_over(gauge, uses) != gauge.over;
    for (core::NodeId node = 0; footprint_ && node < nodes_; ++node) {
      may_change |= gauge.over[node] && footprint_->is_flushing(node);
    }
    earliest = std::min(earliest, may_change ? gauge.next_look : never);
  }
  return earliest;
}

void ResourceAlarms::look() {
  const Footprint::Uses uses = footprint_ ? footprint_->measure() : Footprint::Uses{};
  Time next = never;
  for (Gauge& gauge : gauges_) {
    if (gauge.next_look <= engine_.now()) {
      const Nodes before = std::exchange(gauge.over, reads_over(gauge, uses));
      gauge.next_look = engine_.now() + interval_of(gauge, uses);
      for (core::NodeId node = 0; footprint_ && node < nodes_; ++node) {
        if (gauge.resource == Resource::memory && !gauge.watermark && gauge.over[node] && !before[node]) {
          footprint_->on_memory_alarm(node);
        }
      }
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
  stopped_.set(node);
  for (Gauge& gauge : gauges_) {
    gauge.over &= gauge.watermark ? gauge.over : ~stopped_;
  }
  update();
}

void ResourceAlarms::on_started(core::NodeId node) {
  stopped_.reset(node);
  if (footprint_) {
    footprint_->on_started(node);
    look_soon();
  }
}

void ResourceAlarms::found_in(const core::Queue& queue, const core::Message& message) {
  if (footprint_) {
    footprint_->hold(queue, 1, message.size);
    look_soon();
  }
}

void ResourceAlarms::look_soon() {
  if (look_timer_.due() != engine_.now()) {
    look_timer_.set(engine_.now());
  }
  for (Gauge& gauge : gauges_) {
    gauge.next_look = gauge.watermark ? gauge.next_look : engine_.now();
  }
}

void ResourceAlarms::set_partition(const core::Partition& partition) {
  partition_ = partition;
  update();
}

ResourceAlarms::Period ResourceAlarms::new_period() const {
  Period period{engine_.now(), never, {}, 0, bookkeeper_.queued_messages()};
  for (; period.node + 1 < nodes_; ++period.node) {
    const auto is_over = [&](const Gauge& gauge) { return gauge.over[period.node]; };
    if (injected_until_.at(period.node) > period.start || std::any_of(gauges_.begin(), gauges_.end(), is_over)) {
      break;
    }
  }
  for (const Gauge& gauge : gauges_) {
    period.resource = !period.resource && gauge.over[period.node] ? gauge.resource : period.resource;
  }
  return period;
}

void ResourceAlarms::update() {
  constexpr std::size_t most_periods = 1000;
  const Time now = engine_.now();
  Nodes full;
  is_backlog_over_ = false;
  for (const Gauge& gauge : gauges_) {
    is_backlog_over_ |= gauge.watermark && gauge.over.any();
    full |= gauge.watermark ? Nodes{} : gauge.over;
  }
  Time next_end = never;
  for (core::NodeId source = 0; source < core::most_nodes; ++source) {
    const bool is_injected = injected_until_.at(source) > now;
    next_end = is_injected ? std::min(next_end, injected_until_.at(source)) : next_end;
    for (core::NodeId node = 0; node < nodes_; ++node) {
      if (!partition_.separates(node, source) || partition_.has_given_up(node, source)) {
        known_.at(node)[source] = (is_injected || full[source]) && !partition_.separates(node, source);
      }
    }
  }
  end_timer_.set(next_end);
  const bool is_known = std::any_of(known_.begin(), known_.end(), [](const auto& sources) { return sources.any(); });
  const bool was_on = std::exchange(is_on_, is_known || is_backlog_over_);
  if (is_on_ && !was_on) {
    raised_at_ = now;
    if (++times_raised_ <= most_periods) {
      periods_.push_back(new_period());
    }
  } else if (was_on && !is_on_) {
    time_on_ += now - raised_at_;
    periods_.back().end = std::min(periods_.back().end, now);
  }
  // To wake the clients while every node still blocks them would keep a stalled run going.
  const auto is_blocked = [&](const Nodes& sources) { return (sources & full).any(); };
  if (was_on && !is_backlog_over_ && !std::all_of(known_.begin(), known_.begin() + nodes_, is_blocked)) {
    on_cleared_();
  }
}

}  // namespace brokersim
