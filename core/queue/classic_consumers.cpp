#include "core/queue/classic_consumers.hpp"

#include "core/channel/channel.hpp"

namespace brokersim::core {

bool ClassicConsumers::admits(bool exclusive) const {
  if (exclusive) {
    return !single_active_ && all_.empty();
  }
  return all_.empty() || !all_.front()->exclusive;
}

void ClassicConsumers::add(Consumer& consumer) {
  consumer.credit = consumer.prefetch;
  all_.push_back(&consumer);
  rotation_.push(consumer);
  elect();
}

void ClassicConsumers::remove(Consumer& consumer) {
  std::erase(all_, &consumer);
  forget(consumer);
  elect();
}

bool ClassicConsumers::remove_all_of(const Channel& channel) {
  const auto removed = std::erase_if(all_, [&](Consumer* consumer) {
    if (consumer->channel == &channel) {
      forget(*consumer);
    }
    return consumer->channel == &channel;
  });
  elect();
  return removed > 0;
}

void ClassicConsumers::forget(Consumer& consumer) {
  rotation_.remove(consumer);
  consumer.blocked_as = 0;
  consumer.prefetch = 0;
  if (active_ == &consumer) {
    active_ = nullptr;
  }
}

void ClassicConsumers::elect() {
  if (single_active_ && active_ == nullptr && !rotation_.empty()) {
    active_ = &rotation_.front();
  }
}

Consumer* ClassicConsumers::take_turn() {
  if (single_active_) [[unlikely]] {
    return active_ != nullptr && active_->in_rotation && spend_or_block(*active_) ? active_ : nullptr;
  }
  while (!rotation_.empty()) {
    Consumer& consumer = rotation_.front();
    if (spend_or_block(consumer)) {
      rotation_.rotate();
      return &consumer;
    }
  }
  return nullptr;
}

bool ClassicConsumers::spend_or_block(Consumer& consumer) {
  const bool limited = is_limited(consumer);
  if ((limited && consumer.credit == 0) || !consumer.channel->reserve_delivery(consumer)) {
    block(consumer);
    return false;
  }
  consumer.credit -= limited ? 1 : 0;
  return true;
}

void ClassicConsumers::block(Consumer& consumer) {
  rotation_.remove(consumer);
  consumer.blocked_as = ++blockings_;
}

void ClassicConsumers::unblock(const Channel& channel, const Queue& queue) {
  unblocking_.clear();
  for (const auto& consumer : channel.consumers()) {
    if (consumer->queue == &queue && consumer->blocked_as != 0 && !(is_limited(*consumer) && consumer->credit == 0)) {
      unblocking_.push_back(consumer.get());
    }
  }
  std::sort(unblocking_.begin(), unblocking_.end(),
            [](const Consumer* left, const Consumer* right) { return left->blocked_as < right->blocked_as; });
  for (Consumer* consumer : unblocking_) {
    consumer->blocked_as = 0;
    rotation_.push(*consumer);
  }
}

void ClassicConsumers::clear() {
  for (Consumer* consumer : all_) {
    consumer->blocked_as = 0;
  }
  *this = ClassicConsumers(single_active_);
}

}  // namespace brokersim::core
