#include "sim/world/consumers/onward_channel.hpp"

#include "sim/world/consumers/consumer.hpp"

namespace brokersim {

OnwardChannel::OnwardChannel(ConsumerInstance& instance, Process& process, bool confirms)
    : ClientChannel(process, instance.consumer().spec(), instance.consumer().dice()),
      instance_(instance),
      consumer_(instance.consumer()),
      confirms_(confirms) {}

void OnwardChannel::on_ready() { on_room(); }

// A shovel holds deliveries back while it cannot publish.
void OnwardChannel::on_room() {
  if (instance_.shovel() != nullptr) {
    instance_.resume();
  }
}

void OnwardChannel::on_error(const std::string& error) {
  if (Shovel* shovel = instance_.shovel()) {
    shovel->on_channel_lost(error);
  }
}

void OnwardChannel::set_up(Socket& socket, core::Label channel) {
  core::Broker& broker = cluster_.broker();
  broker.administer(now(), [&] {
    for (const OnwardSpec& onward : consumer_.spec().onward_publishes()) {
      cluster_.restore_exchange(broker.vhost(consumer_.spec().vhost), onward.exchange.value_or(""));
    }
  });
  if (confirms_) {
    socket.set_up(channel, core::method::ConfirmSelect{});
  }
}

void OnwardChannel::publish(const core::Message& message, const OnwardSpec& onward, const Waiter& waiter) {
  ++consumer_.statistics().republished;
  if (Shovel* shovel = instance_.shovel()) {
    shovel->on_published(message);
  }
  ledger_.send_onward(message.ticket, ledger_.paths().source_of(*message.content), consumer_.index());
  send({.kind = Request::Kind::publish, .mandatory = onward.mandatory, .message = message});
  ++sequence_;
  if (onward.confirms) {
    waiters_.append(sequence_, waiter);
  }
}

void OnwardChannel::on_reply(const Reply& reply) {
  using Method = core::Frame::Method;
  if (reply.method == Method::basic_return) {
    if (Waiter* waiter = waiters_.find(reply.tag)) {
      waiter->was_returned = true;
    }
    socket_->mark_read(reply.bytes());
    ledger_.release(reply.message.ticket);
    return;
  }
  const auto answer = [&](const Waiter& waiter) {
    waiter.worker->on_confirm(waiter.round, waiter.delivery, reply.method == Method::ack && !waiter.was_returned);
  };
  if (!reply.multiple) {
    if (const auto waiter = waiters_.take(reply.tag)) {
      answer(*waiter);
    }
  }
  while (reply.multiple && !waiters_.empty() && waiters_.first_key() <= reply.tag) {
    answer(waiters_.take_first());
  }
}

void OnwardChannel::on_lost(bool /*is_reset*/) {
  OnwardChannel::on_error("");
  sequence_ = 0;
  while (!waiters_.empty()) {
    const Waiter waiter = waiters_.take_first();
    waiter.worker->on_confirm(waiter.round, waiter.delivery, false);
  }
}

}  // namespace brokersim
