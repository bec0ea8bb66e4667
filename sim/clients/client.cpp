#include "sim/clients/client.hpp"

#include <utility>

namespace brokersim {

Client::Client(BrokerNode& node, const ClientSpec& spec)
    : node_(node),
      engine_(node.engine()),
      ledger_(node.ledger()),
      vhost_(node.broker().vhost(spec.vhost)),
      dice_(node.scenario().dice().with("client").with(spec.name)),
      spec_(spec),
      start_time_(spec.start.draw(dice_.with("start"))),
      connect_timer_(engine_, Callback::to<&Client::connect>(this)) {
  connect_timer_.set(start_time_);
}

void Client::connect() {
  if (!node_.is_up() || now() < away_until_) {
    reconnect();
    return;
  }
  socket_ = &node_.accept(*this, vhost_, dice_.with("socket").with(connections_++));
  on_connected();
}

void Client::reconnect() {
  // TCP, the three exchanges of AMQP's handshake, channel.open, and confirm.select or basic.consume.
  constexpr int handshake_round_trips = 6;
  const Dice dice = dice_.with("reconnect").with(connections_);
  const Time interval = std::max<Time>(1, spec_.reconnect_interval.draw(dice));
  // The tries that are bound to fail need no events.
  const Time tries = std::max<Time>(1, (std::max(away_until_, node_.back_at()) - now() + interval - 1) / interval);
  connect_timer_.set(now() + tries * interval +
                     handshake_round_trips * node_.scenario().network.rtt.draw(dice.with("rtt")));
}

void Client::on_closed(bool is_reset) {
  socket_ = nullptr;
  reconnect();
  on_disconnected(is_reset);
}

void Client::reset_connection(Time downtime) {
  away_until_ = std::max(away_until_, now() + downtime);
  if (socket_ != nullptr) {
    socket_->reset();
  }
}

void Client::hang_up(Time downtime) {
  away_until_ = std::max(away_until_, now() + downtime);
  if (socket_ != nullptr) {
    std::exchange(socket_, nullptr)->hang_up();
    reconnect();
  }
}

}  // namespace brokersim
