#include "core/queue/quorum_consumers.hpp"

#include <tuple>

namespace brokersim::core {
namespace {

using Status = Consumer::Status;

std::int64_t full_credit(const Consumer& consumer) {
  constexpr std::int64_t without_prefetch = 2000;
  return consumer.prefetch != 0 ? consumer.prefetch : without_prefetch;
}

}  // namespace

void QuorumConsumers::add(Consumer& consumer) {
  consumer.is_suspected = false;
  if (consumer.status != Status::gone && consumer.status != Status::cancelled) {
    review(consumer);
    return;
  }
  const bool returning = consumer.status == Status::cancelled;
  if (!returning) {
    consumer.seniority = joined_++;
  }
  consumer.timed_out = 0;
  consumer.credit = std::max<std::int64_t>(0, full_credit(consumer) - static_cast<std::int64_t>(consumer.unsettled));
  if (returning) {
    std::erase(attached_, &consumer);
  }
  if (single_active_ && !(returning && single_active() == nullptr)) {
    stand_by(consumer);
  } else {
    attach(consumer);
  }
}

void QuorumConsumers::cancel(Consumer& consumer) {
  if (consumer.status == Status::waiting) {
    std::erase(waiting_, &consumer);
    consumer.status = Status::gone;
    return;
  }
  consumer.status = Status::cancelled;
  consumer.credit = 0;
  review(consumer);
}

void QuorumConsumers::remove(std::vector<Consumer*>& group, const Channel& channel) {
  std::erase_if(group, [&](Consumer* consumer) {
    if (consumer->channel == &channel) {
      consumer->status = Status::gone;
      rotation_.remove(*consumer);
    }
    return consumer->channel == &channel;
  });
}

Consumer* QuorumConsumers::take_turn() {
  while (!rotation_.empty()) {
    Consumer& consumer = rotation_.pop();
    if (consumer.status == Status::active && consumer.credit > 0 && !consumer.is_suspected && consumer.timed_out == 0) {
      ++consumer.unsettled;
      if (--consumer.credit > 0) {
        rotation_.push(consumer);
      }
      return &consumer;
    }
  }
  return nullptr;
}

void QuorumConsumers::refund(Consumer& consumer) {
  --consumer.unsettled;
  if (consumer.status != Status::cancelled) {
    consumer.credit = std::min(consumer.credit + 1, full_credit(consumer));
  }
}

void QuorumConsumers::review(Consumer& consumer) {
  const bool gives_way = consumer.status == Status::yielding ||
                         (single_active_ && consumer.status == Status::active && consumer.timed_out > 0);
  if (consumer.status == Status::active && !gives_way) {
    if (consumer.credit > 0 && !consumer.in_rotation) {
      rotation_.push(consumer);
    }
  } else if (consumer.unsettled == 0 && consumer.status == Status::cancelled) {
    detach(consumer);
  } else if (consumer.unsettled == 0 && gives_way) {
    detach(consumer);
    stand_by(consumer);
  }
}

void QuorumConsumers::elect_single() {
  const auto first =
      std::find_if(waiting_.begin(), waiting_.end(), [](const Consumer* each) { return each->timed_out == 0; });
  if (first == waiting_.end()) {
    return;
  }
  Consumer& next = **first;
  Consumer* current = single_active();
  if (current != nullptr && (!yields_ || next.priority <= current->priority)) {
    return;
  }
  if (current != nullptr && current->unsettled > 0) {
    current->status = Status::yielding;
    return;
  }
  waiting_.erase(first);
  if (current != nullptr) {
    detach(*current);
    stand_by(*current);
  }
  attach(next);
}

void QuorumConsumers::attach(Consumer& consumer) {
  consumer.status = Status::active;
  attached_.push_back(&consumer);
  review(consumer);
}

void QuorumConsumers::detach(Consumer& consumer) {
  consumer.status = Status::gone;
  std::erase(attached_, &consumer);
  rotation_.remove(consumer);
}

void QuorumConsumers::stand_by(Consumer& consumer) {
  consumer.status = Status::waiting;
  if (!yields_) {
    waiting_.push_back(&consumer);
    return;
  }
  const auto rank = [](const Consumer* of) { return std::tuple(-of->priority, -of->credit, of->seniority); };
  waiting_.insert(std::find_if(waiting_.begin(), waiting_.end(),
                               [&](const Consumer* other) { return rank(&consumer) < rank(other); }),
                  &consumer);
}

Consumer* QuorumConsumers::single_active() const {
  const auto found = std::find_if(attached_.begin(), attached_.end(), [](const Consumer* consumer) {
    return consumer->status != Status::cancelled && consumer->timed_out == 0;
  });
  return found != attached_.end() ? *found : nullptr;
}

}  // namespace brokersim::core
