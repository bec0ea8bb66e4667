// The part of a socket that only a real program's connection needs.
#include "sim/world/network/socket.hpp"

namespace brokersim {

void Socket::listen_to(Speaker& speaker) {
  speaker_ = &speaker;
  expect_channel(0);
}

void Socket::expect_channel(core::Label channel) {
  while (channels_.size() <= channel) {
    channels_.push_back({speaker_});
  }
}

void Socket::reopen_channel(core::Label channel) {
  ChannelState& state = channels_[channel];
  grant_credit(state, initial_credit - state.credit);
  state.credit_owed = state.credit_withheld = 0;
  state.trigger.reset();
  state.channel = &broker_.open_channel(engine_.now(), connection_, channel);
}

core::Channel* Socket::open_channel_at(core::Label channel) const {
  core::Channel* known = channel < channels_.size() ? channels_[channel].channel : nullptr;
  return known != nullptr && known->is_open() ? known : nullptr;
}

void Socket::pass_to_broker(const Request& request) { hand_over(channels_[request.channel], request); }

void Socket::refuse(core::Label channel, const core::AmqpError& error) {
  if (core::Channel* open = open_channel_at(channel); open != nullptr || error.closes_connection()) {
    broker_.refuse(engine_.now(), connection_, open, error);
  }
}

void Socket::have_encoded(core::Label channel, const core::Frame& frame) {
  using enum core::Frame::Method;
  if (frame.method == channel_close) {
    note_error(channels_[channel], frame.text);
  }
  if (!withholds_confirms_ || (frame.method != ack && frame.method != nack && frame.method != tx_commit_ok)) {
    speaker_->encode(channel, frame);
  }
}

void Socket::send_encoded(std::uint64_t number, const core::Frame& frame) {
  const Reply reply{.method = core::Frame::Method::get_empty, .tag = number, .message = frame.message};
  Time departure = engine_.now() + processor_.answer_delay();
  if (frame.queue != nullptr) {
    departure = processor_.send_out(engine_.now(), *frame.queue, frame.message, !frame.no_ack);
    tell_witnesses(&Exposure::deliveries);
  }
  if (reply.has_message()) {
    load(reply);
  }
  push_reply(departure, reply);
}

void Socket::leave() {
  if (client_end_is_open_) {
    is_silent() || is_forgotten_ ? give_broker_up() : hang_up();
  }
}

void Socket::miss_heartbeats() {
  if (broker_end_is_open_ && may_read() && machine_.silent_until <= engine_.now()) {
    give_client_up();
  }
}

void Socket::add_exposure(Exposure& exposure) const {
  for_each_publish([&](const Request& /*request*/) { ++exposure.publishes; });
  for (core::Label channel = 0; channel < channels_.size(); ++channel) {
    exposure.deliveries += unacked(channel);
  }
}

void Socket::list_channels(std::set<const core::Sender*>& channels) const {
  for (const ChannelState& state : channels_) {
    channels.insert(state.channel);
  }
}

void Socket::cancel_timers() {
  up_timer_.cancel();
  down_timer_.cancel();
  for (Deadline* timer :
       {&broker_watchdog_, &client_watchdog_, &errand_timer_, &send_timer_, &doze_timer_, &idle_timer_}) {
    timer->cancel();
  }
}

}  // namespace brokersim
