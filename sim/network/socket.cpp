#include "sim/network/socket.hpp"

#include <utility>

#include "sim/node/cluster.hpp"

namespace brokersim {

using Method = core::Frame::Method;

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

void Socket::send(const Request& request) {
  if (request.kind == Request::Kind::publish) {
    up_.occupy(request.bytes());
    client_is_waiting_ |= up_.is_full();
    if (!witnesses_.empty()) [[unlikely]] {
      tell_witnesses(&Exposure::publishes);
    }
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
      if (cluster_.alarms().is_on()) [[unlikely]] {
        block();
        break;
      }
      is_taking_in_ = true;
      ledger_.prefetch(request.message.ticket);
      up_timer_.set(processor_.take_in(engine_.now(), stream_, connection_.vhost->route(*request.message.content),
                                       request.message, lines_[request.channel].channel->answers_publishes()));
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
    for (std::size_t channel = 0; channel < lines_.size() && client_end_is_open_; ++channel) {
      if (lines_[channel].client_end_is_open) {
        lines_[channel].peer->on_room();
      }
    }
  }
}

bool Socket::is_saturated() const {
  return up_.in_flight().size() > initial_credit && up_.in_flight()[initial_credit].arrival <= engine_.now();
}

// Credit lets the reader run ahead of the channel, and the channel ahead of the queue. That shows in the latency of a
// window larger than the buffer. Other publishes stay out of it, so that a reset does not take more than the buffer.
void Socket::read_ahead() {
  const auto& waiting = up_.in_flight();
  for (; may_read() && read_ahead_ < std::min(waiting.size(), std::size_t{2} * initial_credit); ++read_ahead_) {
    const Request& request = waiting[read_ahead_].packet;
    const core::Channel* channel = request.kind == Request::Kind::publish ? lines_[request.channel].channel : nullptr;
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
  if (std::exchange(is_blocked_, false)) {
    owner_.on_blocked(false);
    wake_reader();
  }
}

void Socket::carry_out(const Request& request) {
  if (request.kind == Request::Kind::publish) {
    publish(lines_[request.channel], request);
  } else if (request.kind != Request::Kind::settle) {
    manage(request);
  } else if (core::Channel& channel = *lines_[request.channel].channel; channel.is_open()) {
    broker_.handle(engine_.now(), channel,
                   core::method::Settle{request.tag, request.outcome, request.multiple, request.is_reject});
  }
}

void Socket::manage(const Request& request) {
  const Time now = engine_.now();
  if (request.kind == Request::Kind::hang_up) {
    close_broker_end(Cause::uncommitted);
    return;
  }
  if (request.kind == Request::Kind::open_channel) {
    push_reply(now, {.method = Method::qos_ok, .channel = request.channel});
    open_broker_channel(request.channel);
    return;
  }
  Line& line = lines_[request.channel];
  if (!line.channel->is_open()) {
    return;
  }
  if (request.kind == Request::Kind::get) {
    broker_.handle(now, *line.channel, core::method::Get{line.source->name(), request.no_ack});
  } else if (request.kind == Request::Kind::commit) {
    broker_.handle(now, *line.channel, core::method::TxCommit{});
  } else {
    bookkeeper_.set_circumstance({.abandoned = Cause::uncommitted});
    broker_.handle(now, *line.channel, core::method::ChannelClose{});
    bookkeeper_.set_circumstance({});
  }
}

void Socket::publish(Line& line, const Request& request) {
  if (!line.channel->is_open()) [[unlikely]] {
    if (line.trigger) {
      ledger_.blame(request.message.ticket, line.trigger);
    }
    lose(request, Cause::bystander);
    return;
  }
  bookkeeper_.announce(request.message.ticket, request.origin());
  broker_.handle(engine_.now(), *line.channel, core::method::Publish{request.message, request.mandatory, false});
  bookkeeper_.announce_end();
  if (!line.channel->is_open()) {
    return;
  }
  starved_lines_ += --line.credit == 0 ? 1 : 0;
  if (++line.credit_owed == credit_batch) {
    line.credit_withheld += std::exchange(line.credit_owed, 0);
    if (!line.channel->is_throttled()) {
      grant_credit(line, std::exchange(line.credit_withheld, 0));
    }
  }
}

void Socket::grant_credit(Line& line, int credit) {
  starved_lines_ -= line.credit == 0 && credit > 0 ? 1 : 0;
  line.credit += credit;
}

void Socket::unthrottle() {
  for (Line& line : lines_) {
    if (line.credit_withheld > 0 && !line.channel->is_throttled()) {
      grant_credit(line, std::exchange(line.credit_withheld, 0));
    }
  }
  wake_reader();
}

void Socket::transmit(core::Label channel, const core::Frame& frame) {
  const Reply reply{frame.method, frame.multiple, frame.redelivered, channel, frame.tag, frame.message};
  Time departure = engine_.now() + processor_.answer_delay();
  switch (frame.method) {
    case Method::deliver:
    case Method::get_ok:
      departure =
          processor_.send_out(engine_.now(), *lines_[channel].source, frame.message, lines_[channel].acknowledges);
      if (!witnesses_.empty()) [[unlikely]] {
        tell_witnesses(&Exposure::deliveries);
      }
      [[fallthrough]];
    case Method::basic_return:
      ledger_.hold(frame.message.ticket);
      if (!client_end_is_open_) {
        lose(Reply(reply));
        return;
      }
      down_.occupy(reply.bytes());
      connection_.is_writable = connection_.is_writable && !down_.is_full();
      break;
    case Method::channel_close: note_error(lines_[channel], frame.text); break;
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
    case Method::get_empty:
    case Method::cancel: break;
    default: return;
  }
  push_reply(departure, reply);
}

void Socket::note_error(Line& line, std::string_view error) {
  line.error = error;
  line.trigger = bookkeeper_.trigger_for(line.error);
  line.channel->for_each_uncommitted(
      [&](const core::Message& message) { ledger_.blame(message.ticket, line.trigger); });
  // Nobody will give credit back for a closed channel, and the reader must get to the client's answer.
  grant_credit(line, initial_credit);
  wake_reader();
}

void Socket::push_reply(Time departure, const Reply& reply) {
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
  if (reply.method <= Method::get_empty && lines_[reply.channel].client_end_is_open) [[likely]] {
    lines_[reply.channel].peer->on_reply(reply);
  } else {
    pass_on_news(reply);
  }
}

void Socket::pass_on_news(const Reply& reply) {
  if (reply.method == Method::connection_close) {
    close_client_end();
    owner_.on_closed(false);
    return;
  }
  Line& line = lines_[reply.channel];
  if (!line.client_end_is_open) {
    lose(reply);
    mark_read(reply.has_message() ? reply.bytes() : 0);
  } else if (reply.method == Method::qos_ok) {
    line.peer->on_opened();
  } else if (reply.method == Method::channel_close || reply.method == Method::cancel) {
    line.peer->on_dismissed(reply.method == Method::cancel ? "" : std::string(line.error));
  } else {
    line.peer->on_reply(reply);
  }
}

void Socket::mark_read(std::int64_t bytes) {
  down_.read(bytes);
  if (!connection_.is_writable && down_.has_room_again() && broker_end_is_open_ && client_end_is_open_) [[unlikely]] {
    broker_.set_writable(engine_.now(), connection_, true);
  }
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
    bookkeeper_.drop_attempt(request.message.ticket, request.origin(), cause);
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
