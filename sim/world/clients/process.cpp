#include "sim/world/clients/process.hpp"

#include <cmath>
#include <utility>

#include "sim/world/clients/client_channel.hpp"

namespace brokersim {

Process::Process(Cluster& cluster, const ClientSpec& spec, std::uint32_t instance)
    : cluster_(cluster),
      engine_(cluster.engine()),
      restart_timer_(engine_, Callback::to<&Process::restart>(this)),
      resume_timer_(engine_, Callback::to<&Process::resume>(this)),
      spec_(spec),
      vhost_(cluster.broker().vhost(spec.vhost)),
      dice_(cluster.scenario().dice().with("process").with(spec.name).with(instance)),
      home_(spec.node.empty() ? static_cast<core::NodeId>(instance % cluster.machines().size())
                              : BrokerSpec::node_called(spec.node)),
      first_choice_(home_),
      heartbeat_(spec.heartbeat.value_or(cluster.scenario().broker.heartbeat)),
      connect_timer_(engine_, Callback::to<&Process::connect>(this)),
      blocked_timer_(engine_, Callback::to<&Process::drop_connection>(this)) {}

void Process::start() {
  if (!std::exchange(has_started_, true) && is_alive()) {
    connect();
  }
}

Machine& Process::first_open_machine() const {
  return spec_.fails_over ? cluster_.first_open_machine(first_choice_) : cluster_.machines()[first_choice_];
}

Time Process::reachable_at() const {
  return std::max(
      {away_until_, io_blocked_until_, first_open_machine().open_at(), is_paused() ? resume_timer_.due() : 0});
}

void Process::connect() {
  Machine& machine = first_open_machine();
  if (!machine.is_up || engine_.now() < reachable_at()) {
    reconnect(false);
    return;
  }
  socket_ = &cluster_.accept(machine, *this, vhost_, heartbeat_, dice_.with("socket").with(connections_++),
                             spec_.lives_in_node);
  socket_->slow_down(slow_until_, slowness_);
  for (ClientChannel* channel : channels_) {
    channel->open(true);
  }
}

void Process::reconnect(bool has_just_lost) {
  // The round trips are TCP's, the three of AMQP's handshake, channel.open, and confirm.select or basic.consume.
  constexpr int handshake_round_trips = 6;
  const Time now = engine_.now();
  const Dice dice = dice_.with("reconnect").with(connections_);
  const Time interval = std::max<Time>(1, spec_.reconnect_interval.draw(dice));
  const Time first =
      now +
      (has_just_lost && spec_.first_reconnect_after ? spec_.first_reconnect_after->draw(dice.with("first")) : interval);
  // The tries that are bound to fail need no events.
  const Time failures = std::max<Time>(0, reachable_at() - first + interval - 1) / interval;
  connect_timer_.set(first + failures * interval +
                     handshake_round_trips * cluster_.scenario().network.rtt.draw(dice.with("rtt")));
}

void Process::on_closed(bool is_reset) {
  ++connections_lost_;
  last_end_reason_ = socket_->end_reason();
  last_ending_timeout_ = socket_->ending_timeout();
  if (!last_end_reason_.empty()) {
    ++end_reasons_[last_end_reason_];
  }
  // A client goes through its list of nodes in turn, unless the path was at fault and not the node.
  const bool moves_on = spec_.fails_over && !is_reset && engine_.now() >= away_until_;
  first_choice_ = static_cast<core::NodeId>((socket_->node() + (moves_on ? 1 : 0)) % cluster_.machines().size());
  has_unnoticed_loss_ = spec_.reconnects && is_dozing();
  lose_channels(is_reset);
  if (spec_.reconnects && !has_unnoticed_loss_) {
    reconnect(true);
  }
}

void Process::notice_loss() {
  has_unnoticed_loss_ = false;
  reconnect(true);
}

bool Process::is_dozing() const {
  return std::all_of(instances_.begin(), instances_.end(),
                     [](const ClientInstance* each) { return each->is_dozing(); });
}

void Process::lose_channels(bool is_reset) {
  socket_ = nullptr;
  blocked_timer_.set(never);
  for (ClientChannel* channel : channels_) {
    channel->detach();
  }
  for (ClientChannel* channel : channels_) {
    channel->report_loss(is_reset);
  }
}

void Process::on_blocked(bool is_blocked) {
  blocked_timer_.set(is_blocked && spec_.blocked_timeout ? engine_.now() + *spec_.blocked_timeout : never);
}

void Process::drop_connection() {
  socket_->hang_up();
  on_closed(false);
}

Time Process::gives_up_at(Time opened_at, Time last_heard) const {
  const Time period = heartbeat_ + spec_.heartbeat_check_margin.value_or(0);
  // The first check after the last byte still finds something new.
  const Time silent_from =
      spec_.heartbeat_check_margin ? last_heard + period - (last_heard - opened_at) % period : last_heard;
  return silent_from + std::llrint(std::min(spec_.silent_heartbeats * static_cast<double>(period),
                                            static_cast<double>(longest_span)));
}

Time Process::take_restart(const ClientSpec& spec) {
  ++restarts_;
  return spec.max_restarts && restarts_ > *spec.max_restarts
             ? forever
             : std::max<Time>(1, spec.restart_after.draw(dice_.with("restart").with(restarts_)));
}

void Process::reset_connection(Time until) {
  away_until_ = std::max(away_until_, until);
  if (socket_ != nullptr) {
    socket_->reset();
  }
}

void Process::black_hole(Direction direction, Time until) {
  away_until_ = std::max(away_until_, until);
  if (socket_ != nullptr) {
    socket_->black_hole(direction, until);
  }
}

void Process::slow_down(Time until, const Distribution& extra_rtt) {
  slow_until_ = std::max(slow_until_, until);
  slowness_ = extra_rtt;
  if (socket_ != nullptr) {
    socket_->slow_down(until, extra_rtt);
  }
}

void Process::set_retired(bool is_retired) {
  if (std::exchange(is_retired_, is_retired) != is_retired && !is_alive()) {
    restart_timer_.set(is_retired ? forever : engine_.now());
  }
}

void Process::crash(Time until) {
  until = is_retired_ ? forever : until;
  const bool was_alive = is_alive();
  restart_timer_.set(was_alive ? until : std::max(until, restart_timer_.due()));
  if (!was_alive) {
    return;
  }
  resume_timer_.set(never);
  io_blocked_until_ = 0;
  has_unnoticed_loss_ = false;
  first_choice_ = home_;
  connect_timer_.set(never);
  if (socket_ != nullptr) {
    socket_->hang_up();
  }
  for (ClientInstance* instance : instances_) {
    instance->on_crash();
  }
  lose_channels(true);
}

void Process::restart() {
  for (ClientChannel* channel : channels_) {
    channel->revive();
  }
  for (ClientInstance* instance : instances_) {
    instance->on_restart();
  }
  if (has_started_) {
    connect();
  }
}

void Process::pause(Time until) {
  const Time paused_until = is_paused() ? resume_timer_.due() : engine_.now();
  if (!is_alive() || until <= paused_until) {
    return;
  }
  resume_timer_.set(until);
  if (socket_ != nullptr) {
    socket_->freeze_client(engine_.now(), until);
  }
  for (ClientInstance* instance : instances_) {
    instance->on_pause(until - paused_until);
  }
}

void Process::block_io(Time since, Time until) {
  io_blocked_until_ = std::max(io_blocked_until_, until);
  if (socket_ != nullptr) {
    socket_->freeze_client(since, until);
  }
}

void Process::resume() {
  for (ClientInstance* instance : instances_) {
    if (is_running()) {
      instance->on_resume();
    }
  }
}

void Process::add_exposure(Exposure& exposure, bool is_crash) const {
  for (const ClientInstance* instance : instances_) {
    instance->add_exposure(exposure, is_crash);
  }
}

void Process::add_traffic(Exposure& traffic) const {
  for (const ClientInstance* instance : instances_) {
    instance->add_traffic(traffic);
  }
}

bool Process::is_lost() const {
  const bool stays_away =
      has_started_ && is_alive() && socket_ == nullptr && connect_timer_.due() >= forever && !has_unnoticed_loss_;
  return stays_away || is_gone() || (is_paused() && resume_timer_.due() >= forever);
}

bool Process::has_recovered() const {
  return is_lost() || !has_started_ || has_unnoticed_loss_ ||
         (is_running() && socket_ != nullptr && socket_->is_sound());
}

std::string Process::obstacle() const {
  if (!is_running()) {
    return is_alive() ? "its process is paused" : "its process is down";
  }
  if (socket_ == nullptr) {
    const std::string why = last_end_reason_.empty() ? "" : " (" + last_end_reason_ + ")";
    return spec_.reconnects ? "it cannot reach the broker"
                            : "it lost its connection" + why + ", and does not reconnect";
  }
  if (socket_->is_blocked()) {
    if (cluster_.alarms().is_raised_by_backlog() && cluster_.bookkeeper().queued_messages() == 0) {
      return "its connection is blocked by an alarm, as a node is beyond its limit even with empty queues";
    }
    return cluster_.alarms().is_raised_by_backlog()
               ? "its connection is blocked by an alarm, which only a smaller backlog can clear"
               : "its connection is blocked by an alarm";
  }
  if (!socket_->end_reason().empty()) {
    return "it does not know that its connection is gone: " + socket_->end_reason();
  }
  return socket_->is_sound() ? "" : "its connection has gone silent";
}

}  // namespace brokersim
