// The part of a socket that carries requests to the broker, as fast as credit, alarms and processor time allow.

#include <utility>

#include "sim/world/network/socket.hpp"

namespace brokersim {

void Socket::send(const Request& request) {
  if (request.kind == Request::Kind::publish) {
    up_.occupy(request.bytes());
    client_is_waiting_ |= up_.is_full();
    if (!witnesses_.empty()) [[unlikely]] {
      tell_witnesses(&Exposure::publishes);
    }
  }
  if (is_forgotten_ && client_end_is_open_) [[unlikely]] {
    write_into_the_void(client_watchdog_);
  }
  if (broker_end_is_open_) [[likely]] {
    up_.push(engine_.now(), request.bytes(), request);
    wake_reader();
  } else {
    lose(request, end_cause_);
  }
}

void Socket::wake_reader() {
  if (!up_timer_.is_set() && up_.is_flowing() && may_read()) {
    up_timer_.set(std::max(engine_.now(), up_.front().arrival));
  }
}

void Socket::read_requests() {
  while (!up_.empty() && may_read() && up_.front().arrival <= engine_.now()) {
    const Request& request = up_.front().packet;
    if (request.kind == Request::Kind::publish && !is_taking_in_) {
      if (surroundings_.alarms.blocks(machine_.id)) [[unlikely]] {
        block();
        break;
      }
      is_taking_in_ = true;
      ledger_.prefetch(request.message.ticket);
      up_timer_.set(processor_.take_in(engine_.now(), stream_, connection_.vhost->route(*request.message.content),
                                       request.message, channels_[request.channel].channel->answers_publishes()));
      break;
    }
    is_taking_in_ = false;
    if (read_ahead_ > 0) [[unlikely]] {
      --read_ahead_;
    } else if (request.kind == Request::Kind::publish) {
      up_.read(request.bytes());
    }
    carry_out(up_.pop());
    confirm_lag_.count_publish();
  }
  wake_reader();
  if (!confirm_lag_.empty() && broker_end_is_open_) {
    release_confirms();
  }
  if (client_is_waiting_) {
    make_room();
  }
}

void Socket::release_confirms() {
  confirm_lag_.release(is_saturated() && is_taking_in_,
                       [this](const Reply& confirm) { push_reply(engine_.now(), confirm); });
}

void Socket::make_room() {
  read_ahead();
  if (client_end_is_open_ && up_.has_room_again()) {
    client_is_waiting_ = false;
    for (std::size_t channel = 0; channel < channels_.size() && client_end_is_open_; ++channel) {
      if (channels_[channel].client_end_is_open) {
        channels_[channel].client->on_room();
      }
    }
  }
}

bool Socket::is_saturated() const {
  return up_.in_flight().size() > initial_credit && up_.in_flight()[initial_credit].arrival <= engine_.now();
}

std::uint32_t Socket::unread_publishes(core::Label channel) const {
  const auto& waiting = up_.in_flight();
  const auto credit = static_cast<std::uint32_t>(channels_[channel].credit);
  std::uint32_t count = 0;
  for (std::size_t index = 0;
       index < waiting.size() && count < credit && !is_blocked_ && waiting[index].arrival <= engine_.now(); ++index) {
    const Request& request = waiting[index].packet;
    count += request.kind == Request::Kind::publish && request.channel == channel ? 1 : 0;
  }
  return count;
}

// Credit lets the reader run ahead of the channel, and the channel ahead of the queue. That shows in the latency of a
// window larger than the buffer. Publishes that await no confirm or commit are not read ahead, so that a reset does not
// lose more than the buffer holds.
void Socket::read_ahead() {
  const auto& waiting = up_.in_flight();
  for (; may_read() && read_ahead_ < std::min(waiting.size(), std::size_t{2} * initial_credit); ++read_ahead_) {
    const Request& request = waiting[read_ahead_].packet;
    const core::Channel* channel =
        request.kind == Request::Kind::publish ? channels_[request.channel].channel : nullptr;
    if (channel == nullptr || !channel->answers_publishes() || waiting[read_ahead_].arrival > engine_.now()) {
      return;
    }
    up_.read(request.bytes());
  }
}

// The broker reads nothing more, acknowledgements included, from a connection that publishes during an alarm.
void Socket::block() {
  is_blocked_ = true;
  if (client_end_is_open_) {
    owner_.on_blocked(true);
  } else {
    close_broker_end(Cause::blocked_by_alarm);
  }
}

void Socket::unblock() {
  if (is_blocked_ && !surroundings_.alarms.blocks(machine_.id)) {
    is_blocked_ = false;
    owner_.on_blocked(false);
    wake_reader();
  }
}

void Socket::carry_out(const Request& request) {
  if (request.kind == Request::Kind::hang_up) [[unlikely]] {
    close_broker_end(Cause::uncommitted);
    return;
  }
  ChannelState& state = channels_[request.channel];
  if (state.wait) [[unlikely]] {
    postpone(state, request);
  } else if (!surroundings_.is_impaired || !waits_for_errands(state, request)) [[likely]] {
    act_on(state, request);
  }
}

void Socket::act_on(ChannelState& state, const Request& request) {
  if (speaker_ != nullptr) [[unlikely]] {
    speaker_->carry_out(*this, request);
  } else {
    hand_over(state, request);
  }
}

void Socket::hand_over(ChannelState& state, const Request& request) {
  if (request.kind == Request::Kind::publish) {
    publish(state, request);
  } else if (request.kind != Request::Kind::settle) {
    manage(request);
  } else if (core::Channel& channel = *state.channel; channel.is_open()) {
    broker_.handle(engine_.now(), channel,
                   core::method::Settle{request.tag, request.outcome, request.multiple, request.is_reject});
  }
}

void Socket::manage(const Request& request) {
  const Time now = engine_.now();
  ChannelState& state = channels_[request.channel];
  if (state.channel == nullptr) {
    push_reply(now, {.method = core::Frame::Method::qos_ok, .channel = request.channel});
    open_broker_channel(request.channel);
    return;
  }
  if (!state.channel->is_open()) {
    return;
  }
  if (request.kind == Request::Kind::get) {
    broker_.handle(now, *state.channel, core::method::Get{state.polled->name(), request.no_ack});
  } else if (request.kind == Request::Kind::commit) {
    broker_.handle(now, *state.channel, core::method::TxCommit{});
  } else if (request.kind >= Request::Kind::qos) {
    state.client->carry_out(*this, request);
    if (request.kind == Request::Kind::declare) {
      push_reply(now, {.method = core::Frame::Method::queue_declare_ok, .channel = request.channel});
    }
  } else {
    bookkeeper_.set_circumstance({.abandoned = Cause::uncommitted});
    broker_.handle(now, *state.channel, core::method::ChannelClose{});
    bookkeeper_.set_circumstance({});
  }
}

void Socket::publish(ChannelState& state, const Request& request) {
  if (!state.channel->is_open()) [[unlikely]] {
    if (state.trigger) {
      ledger_.blame(request.message.ticket, state.trigger);
    }
    lose(request, Cause::bystander);
    return;
  }
  bookkeeper_.announce(request.message.ticket);
  broker_.handle(engine_.now(), *state.channel, core::method::Publish{request.message, request.mandatory, false});
  bookkeeper_.announce(std::nullopt);
  if (!state.channel->is_open()) {
    return;
  }
  starved_channels_ += --state.credit == 0 ? 1 : 0;
  if (++state.credit_owed == credit_batch) {
    state.credit_withheld += std::exchange(state.credit_owed, 0);
    if (!state.channel->is_throttled()) {
      grant_credit(state, std::exchange(state.credit_withheld, 0));
    }
  }
}

void Socket::grant_credit(ChannelState& state, int credit) {
  starved_channels_ -= state.credit == 0 && credit > 0 ? 1 : 0;
  state.credit += credit;
}

void Socket::unthrottle() {
  for (ChannelState& state : channels_) {
    if (state.credit_withheld > 0 && !state.channel->is_throttled()) {
      grant_credit(state, std::exchange(state.credit_withheld, 0));
    }
  }
  wake_reader();
}

}  // namespace brokersim
