// The part of a socket that holds a channel up while a node that the channel must call is down or out of reach.

#include <utility>

#include "sim/world/network/socket.hpp"

namespace brokersim {

void Socket::begin_opening(core::Label channel) {
  ChannelState& state = channels_[channel];
  state.channel = &broker_.open_channel(engine_.now(), connection_, channel);
  state.wait = std::make_unique<Wait>();
  state.wait->is_opening = true;
  if (surroundings_.is_impaired) {
    state.wait->errands = state.client->errands();
  }
  run_errands(channel);
}

bool Socket::must_register(ChannelState& state, const Request& request) {
  Wait wait;
  for (const core::Queue* queue : connection_.vhost->route(*request.message.content).queues) {
    if (queue->storage() == core::Queue::Storage::log && !state.channel->knows(*queue)) {
      wait.errands.push_back({Errand::Kind::register_publisher, queue->name()});
    }
  }
  if (wait.errands.empty()) {
    return false;
  }
  state.wait = std::make_unique<Wait>(std::move(wait));
  postpone(state, request);
  run_errands(request.channel);
  return true;
}

void Socket::postpone(ChannelState& state, const Request& request) {
  if (request.kind == Request::Kind::publish) {
    starved_channels_ += --state.credit == 0 ? 1 : 0;
  }
  state.wait->postponed.push(request);
}

void Socket::review_errands() {
  errand_timer_.set(never);
  for (core::Label channel = 0; channel < channels_.size() && broker_end_is_open_; ++channel) {
    if (channels_[channel].wait) {
      run_errands(channel);
    }
  }
}

void Socket::run_errands(core::Label channel) {
  ChannelState& state = channels_[channel];
  Wait& wait = *state.wait;
  for (; wait.done < wait.errands.size(); ++wait.done, wait.times_out_at = never) {
    const Errand& errand = wait.errands[wait.done];
    const std::optional<Hindrance> hindrance = surroundings_.hindrance_to(errand, connection_);
    if (!hindrance) {
      continue;
    }
    wait.reason = hindrance->reason;
    wait.times_out_at = std::min(wait.times_out_at, hindrance->times_out_at);
    if (wait.times_out_at > engine_.now() || (hindrance->times_out_at == never && !hindrance->error)) {
      errand_timer_.set(std::min(errand_timer_.due(), hindrance->times_out_at == never ? never : wait.times_out_at));
      return;
    }
    if (hindrance->error) {
      fail_errand(channel, *hindrance->error);
      return;
    }
    state.channel->give_up_registering(*connection_.vhost->find_queue(errand.queue));
  }
  end_wait(channel);
}

void Socket::fail_errand(core::Label channel, const core::AmqpError& error) {
  if (error.closes_connection()) {
    close_by_broker(Cause::bystander, "the broker closed it with " + error.reply_text());
    return;
  }
  ChannelState& state = channels_[channel];
  state.wait.reset();
  broker_.administer(engine_.now(), [&] { state.channel->fail(error); });
}

void Socket::end_wait(core::Label channel) {
  const std::unique_ptr<Wait> wait = std::move(channels_[channel].wait);
  if (wait->is_opening) {
    push_reply(engine_.now(), {.method = core::Frame::Method::qos_ok, .channel = channel});
    channels_[channel].client->set_up(*this, channel);
  }
  for (bool is_first = true; !wait->postponed.empty(); is_first = false) {
    const Request request = wait->postponed.pop();
    grant_credit(channels_[channel], request.kind == Request::Kind::publish ? 1 : 0);
    if (is_first && !wait->is_opening) {
      publish(channels_[channel], request);
    } else {
      carry_out(request);
    }
  }
  wake_reader();
}

std::string Socket::hindrance_of(core::Label channel) const {
  return channels_[channel].wait ? channels_[channel].wait->reason : "";
}

}  // namespace brokersim
