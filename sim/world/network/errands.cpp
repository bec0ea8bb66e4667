// The part of a socket that holds a channel up while a node that the channel must call is down or out of reach.

#include <utility>

#include "sim/world/network/socket.hpp"

namespace brokersim {

std::vector<Errand> Socket::errands_for(const ChannelState& state, const Request& request) const {
  if (request.kind != Request::Kind::publish) {
    return state.client->errands(request);
  }
  std::vector<Errand> errands;
  for (const core::Queue* queue : connection_.vhost->route(*request.message.content).queues) {
    if (queue->storage() == core::Queue::Storage::log && !state.channel->knows(*queue)) {
      errands.push_back({Errand::Kind::register_publisher, queue->name()});
    }
  }
  return errands;
}

bool Socket::waits_for_errands(ChannelState& state, const Request& request) {
  if (state.channel != nullptr && !state.channel->is_open()) {
    return false;
  }
  std::vector<Errand> errands = errands_for(state, request);
  if (errands.empty()) {
    return false;
  }
  state.wait = std::make_unique<Wait>(Wait{std::move(errands)});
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
    wait.times_out_at = hindrance->times_out_at == never ? never : std::min(wait.times_out_at, hindrance->times_out_at);
    if (wait.times_out_at > engine_.now()) {
      errand_timer_.set(std::min(errand_timer_.due(), wait.times_out_at));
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
    if (speaker_ != nullptr) {
      refuse(channel, error);
    }
    close_by_broker(Cause::bystander, "the broker closed it with " + error.reply_text());
    return;
  }
  ChannelState& state = channels_[channel];
  if (state.channel == nullptr) {
    state.channel = &broker_.open_channel(engine_.now(), connection_, channel);
  }
  broker_.administer(engine_.now(), [&] { state.channel->fail(error); });
  end_wait(channel);
}

void Socket::end_wait(core::Label channel) {
  const std::unique_ptr<Wait> wait = std::move(channels_[channel].wait);
  for (bool is_first = true; !wait->postponed.empty(); is_first = false) {
    const Request request = wait->postponed.pop();
    grant_credit(channels_[channel], request.kind == Request::Kind::publish ? 1 : 0);
    if (is_first) {
      act_on(channels_[channel], request);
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
