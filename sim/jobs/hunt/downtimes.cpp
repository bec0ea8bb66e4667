#include "sim/jobs/hunt/downtimes.hpp"

#include <set>

namespace brokersim::hunt {
namespace {

/// How long all the attempts of a retry and the waits between them take.
Time budget_of(const RetrySpec& retry, Time each_attempt) {
  constexpr std::uint32_t most_counted = 100'000;
  Time total = each_attempt;
  for (std::uint32_t failures = 1; failures < std::min(retry.max_attempts, most_counted) && total < day; ++failures) {
    total += retry.wait_after(failures, Dice(failures)) + each_attempt;
  }
  return total;
}

void add_publisher_limits(std::vector<Time>& limits, const PublisherSpec& publisher) {
  const Time timeout = publisher.confirm.timeout ? publisher.confirm.timeout->center : 0;
  limits.insert(limits.end(), {timeout, publisher.give_up_after.value_or(0), publisher.blocked_timeout.value_or(0)});
  if (publisher.retry) {
    limits.push_back(budget_of(*publisher.retry, timeout));
  }
  if (const auto& outbox = publisher.outbox) {
    limits.push_back(std::min(outbox->resend_every, day) * (std::min(outbox->max_resends.value_or(0), 10'000U) + 1));
  }
}

void add_handler_limits(std::vector<Time>& limits, const Scenario& scenario) {
  Time timeout = 0;
  for (const DownstreamSpec& downstream : scenario.downstreams) {
    limits.push_back(downstream.timeout.value_or(0));
    timeout = std::max(timeout, limits.back());
  }
  for (const ConsumerSpec& consumer : scenario.consumers) {
    std::vector<HandlerSpec> handlers = consumer.class_handlers;
    handlers.push_back(consumer.handler);
    for (const HandlerSpec& handler : handlers) {
      limits.push_back(handler.retry ? budget_of(*handler.retry, timeout) : 0);
    }
  }
}

void add_heartbeats(std::vector<Time>& limits, const Scenario& scenario) {
  const auto add = [&](const ClientSpec& client) {
    if (client.instances == 0) {
      return;
    }
    // The broker may take until the third heartbeat to notice.
    const auto heartbeat = static_cast<double>(std::min(client.heartbeat.value_or(scenario.broker.heartbeat), day));
    const auto margin = static_cast<double>(std::min(client.heartbeat_check_margin.value_or(0), day));
    const double looks = client.silent_heartbeats + (client.heartbeat_check_margin ? 1 : 0);
    limits.push_back(heartbeat > 0 ? static_cast<Time>(std::max(3 * heartbeat, looks * (heartbeat + margin))) : 0);
  };
  std::for_each(scenario.publishers.begin(), scenario.publishers.end(), add);
  std::for_each(scenario.consumers.begin(), scenario.consumers.end(), add);
}

/// Only consumed queues count, since only there does an outage make a message wait longer than it would have.
void add_queue_limits(std::vector<Time>& limits, World& world, bool holds_deliveries) {
  for (const Feed& feed : world.feeds()) {
    const core::QueueSettings& settings = feed.queue().settings();
    limits.insert(limits.end(), {settings.message_ttl, settings.expires});
    if (holds_deliveries && settings.consumer_timeout != never) {
      limits.push_back(settings.consumer_timeout + world.scenario().broker.limits().channel_tick_interval);
    }
  }
  for (const PublisherSpec& publisher : world.scenario().publishers) {
    for (const MessageClass& message : publisher.classes) {
      limits.push_back(message.ttl ? message.ttl->center : 0);
    }
  }
}

std::vector<Time> limits_for(FaultKind kind, World& world) {
  using enum FaultKind;
  const Scenario& scenario = world.scenario();
  const auto is_one_of = [&](std::initializer_list<FaultKind> kinds) {
    return std::find(kinds.begin(), kinds.end(), kind) != kinds.end();
  };
  std::vector<Time> limits;
  const bool calls_hang =
      kind == downstream_outage && std::any_of(scenario.downstreams.begin(), scenario.downstreams.end(),
                                               std::mem_fn(&DownstreamSpec::hangs_when_down));
  add_queue_limits(limits, world, kind == consumer_pause || calls_hang);
  if (kind == downstream_outage) {
    add_handler_limits(limits, scenario);
  } else if (victim_of(kind) != Victim::consumer) {
    for (const PublisherSpec& publisher : scenario.publishers) {
      add_publisher_limits(limits, publisher);
    }
  }
  if (is_one_of({broker_pause, power_loss, black_hole, publisher_pause, consumer_pause})) {
    add_heartbeats(limits, scenario);
  }
  if (scenario.broker.nodes > 1 && is_one_of({broker_pause, power_loss, partition})) {
    limits.push_back(scenario.broker.net_ticktime * 5 / 4);
  }
  for (const ConsumerSpec& consumer : scenario.consumers) {
    if (const auto& missing = consumer.missing_queue;
        missing && ((scenario.broker.nodes > 1 && takes_node_away(kind)) || kind == queue_deleted)) {
      limits.push_back(std::min(missing->interval, day) * missing->attempts);
    }
  }
  return limits;
}

}  // namespace

Time well_beyond(Time limit) { return (limit + limit / 4) / second * second + 2 * second; }

std::vector<Time> downtimes_for(FaultKind kind, World& world, Time longest) {
  std::set<Time> times;
  for (const Time usual :
       {kind == FaultKind::connection_reset ? 0 : 100 * millisecond, second, 5 * second, 30 * second}) {
    times.insert(std::min(usual, longest));
  }
  for (const Time limit : limits_for(kind, world)) {
    if (limit > 0 && limit < longest) {
      times.insert(std::min(well_beyond(limit), longest));
    }
  }
  return {times.begin(), times.end()};
}

}  // namespace brokersim::hunt
