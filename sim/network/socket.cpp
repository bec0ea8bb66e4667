#include "sim/network/socket.hpp"

#include <utility>

#include "sim/node/broker_node.hpp"

namespace brokersim {

using Method = core::Frame::Method;

Socket::Socket(BrokerNode& node, Peer& peer, core::VirtualHost& vhost, core::Label label, Dice dice)
    : node_(node),
      engine_(node.engine()),
      broker_(node.broker()),
      ledger_(node.ledger()),
      peer_(peer),
      connection_(broker_.connect(vhost, label)),
      channel_(broker_.open_channel(engine_.now(), connection_, label)),
      up_(node.scenario().network, dice.with("up")),
      down_(node.scenario().network, dice.with("down")),
      up_timer_(engine_, Callback::to<&Socket::read_requests>(this)),
      down_timer_(engine_, Callback::to<&Socket::write_replies>(this)) {}

void Socket::send(const Request& request) {
  if (request.kind == Request::Kind::publish) {
    up_.occupy(request.bytes());
    client_is_waiting_ |= up_.is_full();
  }
  if (broker_end_is_open_) [[likely]] {
    up_.push(engine_.now(), request.bytes(), request);
    wake_reader();
  } else if (request.kind == Request::Kind::publish) {
    // Only a broker that stops leaves a client unaware that its connection is gone.
    node_.count_late_publish();
    ledger_.drop_attempt(request.message.ticket, Cause::broker_down);
  }
}

void Socket::wake_reader() {
  if (!up_timer_.is_set() && !up_.empty() && credit_ > 0) {
    up_timer_.set(std::max(engine_.now(), up_.front().arrival));
  }
}

void Socket::read_requests() {
  while (!up_.empty() && credit_ > 0 && up_.front().arrival <= engine_.now()) {
    const Request& request = up_.front().packet;
    if (request.kind == Request::Kind::publish && !std::exchange(is_taking_in_, true)) {
      const BrokerNode::Intake intake = node_.take_in(*connection_.vhost, request.message);
      answer_delay_ = intake.answer_delay;
      up_timer_.set(intake.done_at);
      break;
    }
    is_taking_in_ = false;
    carry_out(up_.pop());
  }
  wake_reader();
  if (client_is_waiting_ && client_end_is_open_ && up_.has_room_again()) {
    client_is_waiting_ = false;
    peer_.on_room();
  }
}

void Socket::carry_out(const Request& request) {
  const Time now = engine_.now();
  if (request.kind == Request::Kind::hang_up) {
    close_broker_end(Cause::uncommitted);
  } else if (!channel_.is_open()) {
    if (request.kind == Request::Kind::publish) {
      ledger_.drop_attempt(request.message.ticket, Cause::channel_error);
    }
  } else if (request.kind == Request::Kind::publish) {
    up_.read(request.bytes());
    broker_.handle(now, channel_, core::method::Publish{request.message, request.mandatory, false});
    spend_credit();
  } else if (request.kind == Request::Kind::settle) {
    broker_.handle(now, channel_, core::method::Settle{request.tag, request.outcome, false});
  } else {
    broker_.handle(now, channel_, core::method::TxCommit{});
  }
}

void Socket::spend_credit() {
  --credit_;
  if (++credit_owed_ == credit_batch) {
    (channel_.is_throttled() ? credit_withheld_ : credit_) += std::exchange(credit_owed_, 0);
  }
}

void Socket::unthrottle() {
  credit_ += std::exchange(credit_withheld_, 0);
  wake_reader();
}

void Socket::transmit(const core::Frame& frame) {
  const Reply reply{frame.method, frame.multiple, frame.tag, frame.message};
  Time departure = engine_.now() + answer_delay_;
  switch (frame.method) {
    case Method::deliver: departure = node_.send_out(*source_, frame.message); [[fallthrough]];
    case Method::basic_return:
      ledger_.hold(frame.message.ticket);
      if (!client_end_is_open_) {
        peer_.on_undelivered(reply);
        return;
      }
      down_.occupy(reply.bytes());
      connection_.is_writable = connection_.is_writable && !down_.is_full();
      break;
    case Method::channel_close:
      // Nobody will give credit back for a closed channel, and the reader must get to the client's answer.
      credit_withheld_ += initial_credit;
      unthrottle();
      break;
    case Method::ack:
    case Method::nack:
    case Method::tx_commit_ok:
    case Method::cancel: break;
    default: return;
  }
  push_reply(departure, reply);
}

void Socket::push_reply(Time departure, const Reply& reply) {
  if (client_end_is_open_) {
    down_.push(departure, reply.bytes(), reply);
    if (!down_timer_.is_set()) {
      down_timer_.set(down_.front().arrival);
    }
  }
}

void Socket::write_replies() {
  while (!down_.empty() && down_.front().arrival <= engine_.now()) {
    const Reply reply = down_.pop();
    if (reply.method == Method::connection_close) {
      close_client_end();
      peer_.on_closed(false);
    } else if (reply.method == Method::channel_close || reply.method == Method::cancel) {
      // The client starts afresh, on a new connection.
      hang_up();
      if (reply.method == Method::channel_close) {
        peer_.on_channel_error();
      }
      peer_.on_closed(false);
    } else {
      peer_.on_reply(reply);
    }
  }
  if (!down_.empty() && !down_timer_.is_set()) {
    down_timer_.set(down_.front().arrival);
  }
}

void Socket::mark_read(const Reply& reply) {
  down_.read(reply.bytes());
  if (!connection_.is_writable && down_.has_room_again() && broker_end_is_open_) [[unlikely]] {
    broker_.set_writable(engine_.now(), connection_, true);
  }
}

void Socket::hang_up() {
  close_client_end();
  send({.kind = Request::Kind::hang_up});
}

void Socket::reset() {
  close_client_end();
  close_broker_end(Cause::connection_reset);
  peer_.on_closed(true);
}

void Socket::orphan(Time delay, bool is_clean) {
  close_broker_end(Cause::broker_down);
  if (!is_clean) {
    down_timer_.cancel();
    down_.recall_after(engine_.now(), [this](const Reply& reply) { lose(reply); });
  }
  push_reply(engine_.now() + delay, {.method = Method::connection_close});
}

void Socket::lose(const Reply& reply) {
  if (reply.has_message()) {
    peer_.on_undelivered(reply);
  }
}

void Socket::close_client_end() {
  client_end_is_open_ = false;
  down_timer_.cancel();
  down_.lose_all([this](const Reply& reply) { lose(reply); });
}

void Socket::close_broker_end(Cause cause) {
  if (!std::exchange(broker_end_is_open_, false)) {
    return;
  }
  up_timer_.cancel();
  up_.lose_all([&](const Request& request) {
    if (request.kind == Request::Kind::publish) {
      ledger_.drop_attempt(request.message.ticket, cause);
    }
  });
  node_.disconnect(*this, connection_, cause);
}

void Socket::for_each_publish(const std::function<void(Ticket)>& visit) const {
  up_.in_flight().for_each([&](const auto& item) {
    if (item.packet.kind == Request::Kind::publish) {
      visit(item.packet.message.ticket);
    }
  });
  channel_.for_each_uncommitted([&](const core::Message& message) { visit(message.ticket); });
}

void Socket::for_each_reply(const std::function<void(const Reply&)>& visit) const {
  down_.in_flight().for_each([&](const auto& item) { visit(item.packet); });
}

}  // namespace brokersim
