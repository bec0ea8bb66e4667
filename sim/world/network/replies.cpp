// The part of a socket that carries the broker's frames to the client.

#include "sim/world/network/socket.hpp"

namespace brokersim {

using Method = core::Frame::Method;

void Socket::transmit(core::Label channel, const core::Frame& frame) {
  if (speaker_ != nullptr) [[unlikely]] {
    have_encoded(channel, frame);
    return;
  }
  Reply reply{frame.method, frame.multiple, frame.redelivered, 0, channel, frame.tag, frame.message};
  Time departure = engine_.now() + processor_.answer_delay();
  switch (frame.method) {
    case Method::deliver:
    case Method::get_ok:
      reply.source = source_tagged(frame.text);
      departure = processor_.send_out(engine_.now(), *frame.queue, frame.message, !frame.no_ack);
      if (!witnesses_.empty()) [[unlikely]] {
        tell_witnesses(&Exposure::deliveries);
      }
      [[fallthrough]];
    case Method::basic_return: load(reply); break;
    case Method::channel_close: note_error(channels_[channel], frame.text); break;
    case Method::ack:
    case Method::nack:
    case Method::tx_commit_ok:
      if (withholds_confirms_) {
        return;
      }
      if (!confirm_lag_.empty() || (is_taking_in_ && is_saturated() && stream_.queue != nullptr &&
                                    processor_.is_written_apart(*stream_.queue))) {
        confirm_lag_.add(reply, up_.empty() ? 0 : up_.front().packet.message.size);
        return;
      }
      break;
    case Method::cancel:
    case Method::cancel_ok: reply.source = source_tagged(frame.text); break;
    case Method::get_empty: break;
    default: return;
  }
  push_reply(departure, reply);
}

void Socket::load(const Reply& reply) {
  ledger_.hold(reply.message.ticket);
  if (!client_end_is_open_) {
    lose(Reply(reply));
    return;
  }
  down_.occupy(reply.bytes());
  if (down_.is_full() && connection_.is_writable) [[unlikely]] {
    start_send_timeout();
  }
}

void Socket::note_error(ChannelState& state, std::string_view error) {
  state.error = error;
  state.trigger = bookkeeper_.trigger_for(state.error);
  state.channel->for_each_uncommitted(
      [&](const core::Message& message) { ledger_.blame(message.ticket, state.trigger); });
  // Nobody will give credit back for a closed channel, and the reader must get to the client's answer.
  grant_credit(state, initial_credit);
  wake_reader();
}

void Socket::push_reply(Time departure, const Reply& reply) {
  if (is_forgotten_ && broker_end_is_open_) [[unlikely]] {
    write_into_the_void(broker_watchdog_);
  }
  if (client_end_is_open_) {
    down_.push(departure, reply.bytes(), reply);
    wake_client();
  }
}

void Socket::wake_client() {
  if (!down_timer_.is_set() && down_.is_flowing() && client_reads_from_ < forever) {
    down_timer_.set(std::max({down_.front().arrival, client_reads_from_, engine_.now()}));
  }
}

void Socket::write_replies() {
  while (!down_.empty() && std::max(down_.front().arrival, client_reads_from_) <= engine_.now()) {
    pass_on(down_.pop());
  }
  wake_client();
}

void Socket::pass_on(const Reply& reply) {
  if (reply.method <= Method::get_empty && channels_[reply.channel].client_end_is_open) [[likely]] {
    channels_[reply.channel].client->on_reply(reply);
  } else {
    pass_on_news(reply);
  }
}

void Socket::pass_on_news(const Reply& reply) {
  if (reply.method == Method::connection_close) {
    close_client_end();
    owner_.on_closed(is_reset_by_broker_);
    return;
  }
  ChannelState& state = channels_[reply.channel];
  if (!state.client_end_is_open) {
    lose(reply);
    mark_read(reply.has_message() ? reply.bytes() : 0);
  } else if (reply.method == Method::qos_ok) {
    state.client->on_opened();
  } else if (reply.method == Method::channel_close) {
    state.client->on_dismissed(std::string(state.error));
  } else {
    state.client->on_reply(reply);
  }
}

void Socket::mark_read(std::int64_t bytes) {
  down_.read(bytes);
  if (!connection_.is_writable && broker_end_is_open_ && client_end_is_open_) [[unlikely]] {
    note_reading(bytes);
  }
}

// TCP lets the broker write on only when a whole segment has been read.
void Socket::note_reading(std::int64_t bytes) {
  constexpr std::int64_t largest_segment = 65536;
  read_while_full_ += bytes;
  if (down_.has_room_again()) {
    send_timer_.set(never);
    broker_.set_writable(engine_.now(), connection_, true);
  } else if (read_while_full_ >= largest_segment) {
    start_send_timeout();
  }
}

}  // namespace brokersim
