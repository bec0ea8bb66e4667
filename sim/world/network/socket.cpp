#include "sim/world/network/socket.hpp"

#include <utility>

namespace brokersim {

Socket::Socket(const Surroundings& surroundings, Machine& machine, Owner& owner, core::Connection& connection,
               Time heartbeat, Dice dice)
    : surroundings_(surroundings),
      machine_(machine),
      engine_(surroundings.engine),
      broker_(surroundings.broker),
      ledger_(surroundings.ledger),
      bookkeeper_(surroundings.bookkeeper),
      processor_(surroundings.processor),
      owner_(owner),
      connection_(connection),
      up_timer_(engine_, Callback::to<&Socket::read_requests>(this)),
      down_timer_(engine_, Callback::to<&Socket::write_replies>(this)),
      up_(surroundings.network, dice.with("up")),
      down_(surroundings.network, dice.with("down")),
      opened_at_(engine_.now()),
      heartbeat_(heartbeat),
      broker_watchdog_(engine_, Callback::to<&Socket::give_client_up>(this)),
      client_watchdog_(engine_, Callback::to<&Socket::give_broker_up>(this)),
      errand_timer_(engine_, Callback::to<&Socket::review_errands>(this)),
      send_timer_(engine_, Callback::to<&Socket::give_up_sending>(this)),
      doze_timer_(engine_, Callback::to<&Socket::check_doze>(this)),
      idle_timer_(engine_, Callback::to<&Socket::check_idleness>(this)) {
  watch_idleness();
}

void Socket::open_channel(ChannelClient& client, core::Label& channel, bool at_once) {
  channel = static_cast<core::Label>(channels_.size());
  channels_.push_back({&client});
  if (at_once && broker_end_is_open_ && may_read() && !is_silent() && !is_forgotten_ && !surroundings_.is_impaired) {
    open_broker_channel(channel);
    client.on_opened();
  } else {
    send({.kind = Request::Kind::open_channel, .channel = channel});
  }
}

void Socket::open_broker_channel(core::Label channel) {
  channels_[channel].channel = &broker_.open_channel(engine_.now(), connection_, channel);
  channels_[channel].client->set_up(*this, channel);
}

void Socket::close_channel(core::Label channel) {
  channels_[channel].client_end_is_open = false;
  send({.kind = Request::Kind::close_channel, .channel = channel});
}

void Socket::hang_up() {
  close_client_end();
  if (is_blocked_) {
    close_broker_end(Cause::blocked_by_alarm);
  }
  send({.kind = Request::Kind::hang_up});
  // A broker that is not reading finds out all the same: one heartbeat is answered with a reset, and the next fails.
  if (broker_end_is_open_ && heartbeat_ > 0 && !is_forgotten_) {
    broker_watchdog_.set(std::min(broker_watchdog_.due(), up_.last_arrival() + heartbeat_));
  }
}

void Socket::lose(const Reply& reply) {
  if (reply.has_message()) {
    channels_[reply.channel].client->on_undelivered(reply);
  }
}

void Socket::lose(const Request& request, Cause cause) {
  if (request.kind == Request::Kind::publish) {
    bookkeeper_.drop_attempt(request.message, cause);
  }
}

void Socket::drop_strays() {
  for_each_reply([this](const Reply& reply) {
    if (reply.has_message() && !channels_[reply.channel].client_end_is_open) {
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
  for (Deadline* timer : {&broker_watchdog_, &errand_timer_, &send_timer_, &doze_timer_, &idle_timer_}) {
    timer->set(never);
  }
  for (ChannelState& state : channels_) {
    if (const std::unique_ptr<Wait> wait = std::move(state.wait)) {
      wait->postponed.for_each([&](const Request& request) { lose(request, Cause::died_with_channel); });
    }
  }
  up_.lose_all([&](const Request& request) { lose(request, end_cause_); });
  surroundings_.disconnect(*this, connection_, cause);
}

std::size_t Socket::unacked(core::Label channel) const {
  return channels_[channel].channel != nullptr ? channels_[channel].channel->unacked() : 0;
}

void Socket::for_each_publish(const std::function<void(const Request&)>& visit) const {
  up_.in_flight().for_each([&](const auto& item) {
    if (item.packet.kind == Request::Kind::publish) {
      visit(item.packet);
    }
  });
  for (core::Label label = 0; label < channels_.size(); ++label) {
    if (const core::Channel* channel = channels_[label].channel) {
      channel->for_each_uncommitted(
          [&](const core::Message& message) { visit({.channel = label, .message = message}); });
    }
    if (const auto& wait = channels_[label].wait) {
      wait->postponed.for_each([&](const Request& request) {
        if (request.kind == Request::Kind::publish) {
          visit(request);
        }
      });
    }
  }
}

void Socket::for_each_reply(const std::function<void(const Reply&)>& visit) const {
  down_.in_flight().for_each([&](const auto& item) { visit(item.packet); });
}

}  // namespace brokersim
