#include "core/queue/delay_store.hpp"

#include "core/virtual_host.hpp"

namespace brokersim::core {

DelayStore::DelayStore(Runtime& runtime, VirtualHost& vhost, method::QueueDeclare declaration)
    : Queue(runtime, vhost, std::move(declaration), {}, Storage::none),
      timer_(runtime, Callback::to<&DelayStore::release_due>(this)) {}

void DelayStore::for_each_copy(const CopyVisitor& visit) const {
  for (const auto& [due, message] : held_) {
    visit({message, 0, due, 0, 0}, Place::forwarding);
  }
}

void DelayStore::handle(const Command& command) {
  if (command.kind == Command::Kind::enqueue) {
    observe(Observation::Kind::enqueued, command.message, command.guard());
    held_.emplace_hint(held_.end(), runtime_.now + requested_delay(*command.message.content), command.message);
    record_depth(held_.size(), 0);
    timer_.set(held_.begin()->first, BrokerTimer::Urgency::work);
    confirm(command);
  }
}

void DelayStore::dismantle() {
  held_.clear();
  timer_.clear();
}

void DelayStore::release_due() {
  while (!held_.empty() && held_.begin()->first <= runtime_.now) {
    const Message message = held_.extract(held_.begin()).mapped();
    const Message letter{&message.content->after_delay(), message.size, message.ticket};
    const Route route = vhost().route_from_store(*this, *letter.content);
    announce_reroute(message, *letter.content, route);
    for (Queue* target : route.queues) {
      forward(letter, *target);
    }
    leave(message, route.queues.empty() ? Exit::unroutable_after_delay : Exit::handed_on);
  }
  timer_.set(held_.empty() ? never : held_.begin()->first, BrokerTimer::Urgency::work);
}

}  // namespace brokersim::core
