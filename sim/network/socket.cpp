#include "sim/network/socket.hpp"

#include <utility>

#include "sim/node/cluster.hpp"

namespace brokersim {

Socket::Socket(Cluster& cluster, Machine& machine, Owner& owner, core::Connection& connection, Time heartbeat,
               Dice dice)
    : cluster_(cluster),
      machine_(machine),
      engine_(cluster.engine()),
      broker_(cluster.broker()),
      ledger_(cluster.ledger()),
      bookkeeper_(cluster.bookkeeper()),
      processor_(cluster.processor()),
      owner_(owner),
      connection_(connection),
      up_(cluster.scenario().network, dice.with("up")),
      down_(cluster.scenario().network, dice.with("down")),
      up_timer_(engine_, Callback::to<&Socket::read_requests>(this)),
      down_timer_(engine_, Callback::to<&Socket::write_replies>(this)),
      opened_at_(engine_.now()),
      heartbeat_(heartbeat),
      broker_watchdog_(engine_, Callback::to<&Socket::give_client_up>(this)),
      client_watchdog_(engine_, Callback::to<&Socket::give_broker_up>(this)) {}

void Socket::open_channel(Peer& peer, core::Label& channel, bool at_once) {
  channel = static_cast<core::Label>(lines_.size());
  lines_.push_back({&peer});
  if (at_once && broker_end_is_open_ && may_read() && !is_silent()) {
    open_broker_channel(channel);
    peer.on_opened();
  } else {
    send({.kind = Request::Kind::open_channel, .channel = channel});
  }
}

void Socket::open_broker_channel(core::Label channel) {
  lines_[channel].channel = &broker_.open_channel(engine_.now(), connection_, channel);
  lines_[channel].peer->set_up(*this, channel);
}

void Socket::close_channel(core::Label channel) {
  lines_[channel].client_end_is_open = false;
  send({.kind = Request::Kind::close_channel, .channel = channel});
}

void Socket::hang_up() {
  close_client_end();
  if (is_blocked_) {
    close_broker_end(Cause::blocked_by_alarm);
  }
  send({.kind = Request::Kind::hang_up});
}

void Socket::lose(const Reply& reply) {
  if (reply.has_message()) {
    lines_[reply.channel].peer->on_undelivered(reply);
  }
}

void Socket::lose(const Request& request, Cause cause) {
  if (request.kind == Request::Kind::publish) {
    bookkeeper_.drop_attempt(request.message, cause);
  }
}

void Socket::drop_strays() {
  for_each_reply([this](const Reply& reply) {
    if (reply.has_message() && !lines_[reply.channel].client_end_is_open) {
      lose(reply);
    }
  });
}

void Socket::close_client_end() {
  client_end_is_open_ = false;
  down_timer_.cancel();
  client_watchdog_.set(never);
  down_.lose_all([this](const Reply& reply) { lose(reply); });
}

void Socket::close_broker_end(Cause cause) {
  if (!std::exchange(broker_end_is_open_, false)) {
    return;
  }
  end_cause_ = is_blocked_ ? Cause::blocked_by_alarm : cause;
  is_blocked_ = false;
  up_timer_.cancel();
  broker_watchdog_.set(never);
  up_.lose_all([&](const Request& request) { lose(request, end_cause_); });
  cluster_.disconnect(*this, connection_, cause);
}

std::size_t Socket::unacked(core::Label channel) const {
  return lines_[channel].channel != nullptr ? lines_[channel].channel->unacked() : 0;
}

void Socket::for_each_publish(const std::function<void(const Request&)>& visit) const {
  up_.in_flight().for_each([&](const auto& item) {
    if (item.packet.kind == Request::Kind::publish) {
      visit(item.packet);
    }
  });
  for (core::Label label = 0; label < lines_.size(); ++label) {
    if (const core::Channel* channel = lines_[label].channel) {
      channel->for_each_uncommitted(
          [&](const core::Message& message) { visit({.channel = label, .message = message}); });
    }
  }
}

void Socket::for_each_reply(const std::function<void(const Reply&)>& visit) const {
  down_.in_flight().for_each([&](const auto& item) { visit(item.packet); });
}

}  // namespace brokersim
