#include "core/queue/delay_store.hpp"

#include "core/virtual_host.hpp"

namespace brokersim::core {
namespace {

/// Measured: what Mnesia logs for a message besides its body. Most of it is the exchange, which is part of each key.
constexpr std::uint64_t delay_record_bytes = 700;

}  // namespace

DelayStore::DelayStore(Runtime& runtime, VirtualHost& vhost, method::QueueDeclare declaration)
    : Queue(runtime, vhost, std::move(declaration), {}, Storage::none),
      timer_(runtime, Callback::to<&DelayStore::release_due>(this)) {}

void DelayStore::for_each_copy(const CopyVisitor& visit) const {
  for (const auto& [node, part] : parts_) {
    for (const auto& [due, held] : part.held) {
      visit({held.message, 0, due, 0, 0}, Place::forwarding);
    }
  }
}

void DelayStore::handle(const Command& command) {
  if (command.kind == Command::Kind::enqueue) {
    const Message& message = command.message;
    observe(Observation::Kind::enqueued, message, command.guard());
    Part& part = parts_[command.from];
    part.held.emplace_hint(part.held.end(), runtime_.now + requested_delay(*message.content),
                           Held{message, part.log.append(runtime_.now, delay_record_bytes + message.size)});
    record_depth(++count_, 0);
    set_timer();
    confirm(command);
  }
}

void DelayStore::dismantle() {
  for (auto& [node, part] : parts_) {
    forget_shadows(part, unlimited);
  }
  parts_.clear();
  count_ = 0;
  timer_.clear();
}

void DelayStore::stop_on(NodeId node, bool is_crash) {
  Part& part = parts_[node];
  const std::uint64_t surviving = part.log.stop(runtime_.now, is_crash, std::exchange(part.has_lost_power, false));
  part.is_down = true;
  count_ -= std::erase_if(part.held, [&](const auto& entry) {
    if (entry.second.record >= surviving) {
      leave(entry.second.message, Exit::not_written);
    }
    return entry.second.record >= surviving;
  });
  for (const Shadow& shadow : std::exchange(part.shadows, {})) {
    const bool is_back = shadow.held.record < surviving && shadow.removal >= surviving;
    observe(is_back ? Observation::Kind::restored : Observation::Kind::forgotten, shadow.held.message);
    if (is_back) {
      part.held.emplace(shadow.due, Held{shadow.held.message, 0});
      ++count_;
    }
  }
  set_timer();
}

void DelayStore::start_on(NodeId node) {
  parts_[node].is_down = false;
  release_due();
}

void DelayStore::release_due() {
  for (auto& [node, part] : parts_) {
    move_to(node);
    while (!part.is_down && !part.held.empty() && part.held.begin()->first <= runtime_.now) {
      release(part);
    }
    forget_shadows(part, part.log.synced());
  }
  set_timer();
}

void DelayStore::release(Part& part) {
  const auto entry = part.held.extract(part.held.begin());
  const Message& message = entry.mapped().message;
  --count_;
  const Message letter{&message.content->after_delay(), message.size, message.ticket};
  const Route route = vhost().route_from_store(*this, *letter.content);
  announce_reroute(message, *letter.content, route);
  for (Queue* target : route.queues) {
    forward(letter, *target);
  }
  observe(Observation::Kind::shadowed, message);
  part.shadows.push_back({entry.mapped(), entry.key(), part.log.append(runtime_.now, delay_record_bytes)});
  leave(message, route.queues.empty() ? Exit::unroutable_after_delay : Exit::handed_on);
}

void DelayStore::forget_shadows(Part& part, std::uint64_t before) {
  for (; !part.shadows.empty() && part.shadows.front().removal < before; part.shadows.pop_front()) {
    observe(Observation::Kind::forgotten, part.shadows.front().held.message);
  }
}

void DelayStore::set_timer() {
  Time next = never;
  for (const auto& [node, part] : parts_) {
    next = part.is_down || part.held.empty() ? next : std::min(next, part.held.begin()->first);
  }
  timer_.set(next, BrokerTimer::Urgency::work);
}

}  // namespace brokersim::core
