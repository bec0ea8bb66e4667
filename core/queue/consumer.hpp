#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "core/support/ring.hpp"
#include "core/support/time.hpp"

namespace brokersim::core {

class Channel;
class Queue;

/// A subscription. Its channel owns it and fills the first group of fields; its queue keeps the second.
struct Consumer {
  enum class Status : std::uint8_t { gone, active, waiting, yielding, cancelled };

  Channel* channel = nullptr;
  Queue* queue = nullptr;
  std::string tag;
  std::int64_t priority = 0;
  /// Applies to versions in which each delivery has its own timeout.
  Time timeout = never;
  std::uint32_t prefetch = 0;
  bool no_ack = false;
  bool exclusive = false;
  bool subscribed = false;
  /// A partition separates the consumer from its queue.
  bool is_cut_off = false;

  Status status = Status::gone;
  bool in_rotation = false;
  /// A quorum queue cannot reach the consumer's node, and keeps its deliveries for it meanwhile.
  bool is_suspected = false;
  /// The deliveries that timed out and that the consumer has not settled since. It gets no more until it settles them.
  std::uint32_t timed_out = 0;
  std::int64_t credit = 0;
  std::uint64_t unsettled = 0;
  std::uint64_t seniority = 0;
  /// The consumer's place among those that a classic queue has set aside, or 0.
  std::uint64_t blocked_as = 0;
};

/// Consumers that wait for their turn: the highest priority first, and equals in the order in which they joined.
class Rotation {
 public:
  [[nodiscard]] bool empty() const { return size_ == 0; }

  void push(Consumer& consumer) {
    auto level = levels_.begin();
    while (level != levels_.end() && level->priority > consumer.priority) {
      ++level;
    }
    if (level == levels_.end() || level->priority != consumer.priority) [[unlikely]] {
      level = levels_.insert(level, {consumer.priority, {}});
    }
    level->consumers.push(&consumer);
    consumer.in_rotation = true;
    ++size_;
  }

  Consumer& front() { return *first_level().front(); }

  Consumer& pop() {
    Consumer& consumer = *first_level().pop();
    consumer.in_rotation = false;
    --size_;
    return consumer;
  }

  /// Moves the first consumer behind the others of its priority.
  void rotate() {
    if (size_ > 1) {
      Ring<Consumer*>& equals = first_level();
      equals.push(equals.pop());
    }
  }

  void remove(Consumer& consumer) {
    if (consumer.in_rotation && &front() == &consumer) {
      pop();
    } else if (consumer.in_rotation) {
      for (Level& level : levels_) {
        level.consumers.erase_if([&](const Consumer* other) { return other == &consumer; });
      }
      consumer.in_rotation = false;
      --size_;
    }
  }

 private:
  struct Level {
    std::int64_t priority;
    Ring<Consumer*> consumers;
  };

  Ring<Consumer*>& first_level() {
    auto level = levels_.begin();
    while (level->consumers.empty()) {
      ++level;
    }
    return level->consumers;
  }

  std::vector<Level> levels_;
  std::size_t size_ = 0;
};

}  // namespace brokersim::core
