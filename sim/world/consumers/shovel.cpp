#include "sim/world/consumers/shovel.hpp"

#include <fmt/format.h>

#include "sim/world/consumers/consumer.hpp"

namespace brokersim {
namespace {

ClientSpec destination_of(const ConsumerSpec& consumer) {
  ClientSpec spec = static_cast<const ClientSpec&>(consumer);
  spec.name += " (destination)";
  spec.vhost = consumer.shovel->destination.vhost;
  return spec;
}

}  // namespace

Shovel::Shovel(ConsumerInstance& instance)
    : instance_(instance),
      spec_(*instance.consumer().spec().shovel),
      cluster_(instance.process().cluster()),
      engine_(cluster_.engine()),
      destination_spec_(destination_of(instance.consumer().spec())),
      destination_(cluster_, destination_spec_, 0),
      timer_(engine_, Callback::to<&Shovel::supervise>(this)) {
  cluster_.watch(Callback::to<&Shovel::on_cluster_changed>(this));
  timer_.set(spec_.step ? never : spec_.start);
}

void Shovel::begin() {
  timer_.set(engine_.now());
  instance_.start_at(engine_.now());
}

// What an earlier channel of the shovel left unacknowledged is back in the queue once this one has had a delivery.
bool Shovel::has_emptied_source() const {
  const Feed& feed = *instance_.consumer().feeds().front();
  const core::Queue& source = feed.queue();
  return state_ == State::running && unsettled_ == core::unlimited && !feed.is_missing() &&
         source.ready() + source.arriving() == 0 && (source.unacked() == 0 || has_published_);
}

void Shovel::wind_down() {
  unsettled_ = unpublished_ = 0;
  instance_.subscriptions().front().for_each_unfinished([&](const Delivery& /*delivery*/, bool is_handled) {
    ++unsettled_;
    unpublished_ += is_handled ? 0 : 1;
  });
  if (unsettled_ == 0) {
    state_ = State::finished;
    supervise();
  }
}

std::string Shovel::obstacle() const {
  if (state_ == State::stopped && failures_ > 0) {
    return "it has stopped: " + last_failure_;
  }
  if (state_ != State::running) {
    return "";
  }
  const Socket* socket = destination_.socket();
  return socket != nullptr && cluster_.alarms().blocks(socket->node()) ? "its destination is blocked by an alarm"
                                                                       : destination_.obstacle();
}

// Only on-publish heeds the destination's credit. During an alarm, deliveries wait in the shovel's memory.
bool Shovel::may_publish() const {
  const Socket* socket = destination_.socket();
  return state_ == State::running && unpublished_ > 0 && socket != nullptr &&
         !cluster_.alarms().blocks(socket->node()) &&
         instance_.onward_channel(spec_.ack_mode == ShovelSpec::AckMode::on_confirm).is_open() &&
         (spec_.ack_mode != ShovelSpec::AckMode::on_publish || socket->has_room());
}

bool Shovel::is_refused_for_good(const Worker::Item& item) const {
  const core::QueueSettings& source = item.delivery.feed->queue().settings();
  const core::Content& delivered = *item.delivery.message.content;
  if (item.is_published || unsettled_ != core::unlimited || source.limits_requeues(false) ||
      std::min(source.message_ttl, delivered.ttl()) != never) {
    return false;
  }
  const core::Content& copy = item.conclusion->route->content_after(delivered, item.leg.branch);
  const std::vector<core::Queue*>& targets = cluster_.broker().vhost(spec_.destination.vhost).route(copy).queues;
  return std::any_of(targets.begin(), targets.end(), [&](const core::Queue* queue) {
    const core::QueueSettings& settings = queue->settings();
    return settings.has_length_limit() && settings.overflow != core::Overflow::drop_head && !queue->is_down() &&
           std::min({settings.message_ttl, settings.expires, copy.ttl()}) == never &&
           !cluster_.bookkeeper().is_consumed(cluster_.accounts().of(*queue));
  });
}

void Shovel::on_published(const core::Message& copy) {
  cluster_.bookkeeper().send_to(*copy.content, cluster_.broker().vhost(spec_.destination.vhost));
  has_published_ = true;
  unpublished_ -= unpublished_ != core::unlimited ? 1 : 0;
}

// A delivery that the destination refuses counts towards src-delete-after too.
void Shovel::on_settled(const Worker::Item& item) {
  Consumer::Statistics& statistics = instance_.consumer().statistics();
  if (item.is_published) {
    ++statistics.successes;
    ++statistics.processed;
    Feed::Statistics& of_feed = item.delivery.feed->statistics();
    ++of_feed.successes;
    of_feed.last_success_at = statistics.last_finished_at = engine_.now();
    statistics.latency.add(engine_.now() - cluster_.ledger()[item.delivery.message.ticket].produced_at);
  }
  if (spec_.step && !item.is_published) {
    unsettled_ = unpublished_ = core::unlimited;
  }
  if (unsettled_ != core::unlimited && state_ == State::running && --unsettled_ == 0) {
    state_ = State::finished;
    timer_.set(engine_.now());
  }
}

void Shovel::on_channel_lost(const std::string& error) {
  if (state_ == State::running) {
    state_ = State::failed;
    last_failure_ = error.empty() ? "it lost its subscription or a connection" : error;
    timer_.set(engine_.now());
  }
}

// Another node takes the shovel over as soon as it knows that this one is gone. After a loss of power, that takes
// net_ticktime.
void Shovel::on_cluster_changed() {
  const Socket* socket = instance_.process().socket();
  if (socket == nullptr || state_ == State::finished) {
    return;
  }
  const Machine& machine = cluster_.machines()[socket->node()];
  if (machine.is_up && machine.stops_at == never) {
    instance_.resume();
    return;
  }
  const Time now = engine_.now();
  const bool is_silent = !machine.is_up && machine.stopped_by == FaultKind::power_loss;
  has_restarted_ = false;
  const Time missed_at = is_silent ? std::min(machine.down_until, now + cluster_.scenario().broker.net_ticktime) : now;
  stop((machine.is_up ? machine.stops_at : missed_at) + millisecond);
}

void Shovel::supervise() {
  if (state_ == State::stopped) {
    start();
  } else if (state_ == State::failed) {
    restart_after_failure();
  } else {
    stop(forever);
    state_ = State::finished;
    deleted_at_ = engine_.now();
  }
}

// The connections come up a moment after this, unless it stops them for longer.
void Shovel::start() {
  const Machine& host = cluster_.first_open_machine(spec_.node.empty() ? 0 : BrokerSpec::node_called(spec_.node));
  if (!host.is_up || host.open_at() > engine_.now()) {
    stop(std::max(host.open_at(), engine_.now() + 1));
    return;
  }
  for (const ShovelSpec::End* end : {&spec_.destination, &spec_.source}) {
    if (std::string failure = prepare(*end, host.id); !failure.empty()) {
      last_failure_ = std::move(failure);
      restart_after_failure();
      return;
    }
  }
  has_published_ = false;
  const std::int64_t limit = spec_.delete_after.value_or(0);
  unpublished_ = unsettled_ = !spec_.delete_after ? core::unlimited
                              : limit == ShovelSpec::queue_length
                                  ? instance_.consumer().feeds().front()->queue().ready()
                                  : static_cast<std::uint64_t>(limit);
  state_ = unsettled_ > 0 ? State::running : State::finished;
  if (state_ == State::finished) {
    supervise();
  }
}

std::string Shovel::prepare(const ShovelSpec::End& end, core::NodeId node) {
  const core::VirtualHost& vhost = cluster_.broker().vhost(end.vhost);
  if (!end.queue) {
    const bool cannot_bind = &end == &spec_.source && vhost.find_exchange(end.exchange.value_or("")) == nullptr;
    return cannot_bind ? fmt::format("exchange '{}' does not exist", end.exchange.value_or("")) : "";
  }
  if (const core::Queue* queue = vhost.find_queue(*end.queue)) {
    return queue->is_down() ? fmt::format("queue '{}' is on a node that is down", *end.queue) : "";
  }
  if (end.is_predeclared) {
    return fmt::format("queue '{}' does not exist", *end.queue);
  }
  // The queue gets neither the arguments nor the bindings that it had.
  const core::method::QueueDeclare declaration{.queue = *end.queue, .durable = true, .arguments = end.queue_arguments};
  try {
    cluster_.change_topology(
        end.vhost,
        [&](core::VirtualHost& changed) {
          if (changed.find_queue(declaration.queue) == nullptr) {
            changed.declare_queue(declaration);
          }
        },
        node);
  } catch (const core::AmqpError& error) {
    return error.what();
  }
  return "";
}

// The supervisor allows one restart at once, and delays all later ones.
void Shovel::restart_after_failure() {
  ++failures_;
  const Time delay = std::exchange(has_restarted_, true) ? spec_.reconnect_delay : millisecond;
  stop(spec_.reconnect_delay > 0 ? engine_.now() + delay : forever);
}

void Shovel::stop(Time until) {
  state_ = State::stopped;
  timer_.set(until < forever ? until : never);
  instance_.process().crash(until + 1);
  destination_.crash(until + 1);
}

}  // namespace brokersim
