#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/amqp/content.hpp"
#include "core/queue/entry.hpp"
#include "core/support/ring.hpp"

namespace brokersim::core {

/// The ready messages of a classic queue: by priority, then in the order of arrival, also after a requeue.
class ClassicBacklog {
 public:
  explicit ClassicBacklog(std::uint8_t max_priority) : levels_(max_priority + 1U) {}

  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

  [[nodiscard]] std::size_t level_of(const Message& message) const {
    return std::min<std::size_t>(message.content->priority(), levels_.size() - 1);
  }

  void append(const Entry& entry) { admit(entry).fresh.push(entry); }

  void put_back(const Entry& entry) {
    std::vector<Entry>& returned = admit(entry).returned;
    returned.push_back(entry);
    std::push_heap(returned.begin(), returned.end(), Later{});
  }

  [[nodiscard]] const Entry& head() const {
    const Level& level = levels_[top_];
    return level.returned.empty() ? level.fresh.front() : level.returned.front();
  }

  Entry pop() {
    const Entry entry = head();
    Level& level = levels_[top_];
    if (level.returned.empty()) {
      level.fresh.pop();
    } else {
      std::pop_heap(level.returned.begin(), level.returned.end(), Later{});
      level.returned.pop_back();
    }
    --size_;
    bytes_ -= entry.message.size;
    while (top_ > 0 && levels_[top_].fresh.empty() && levels_[top_].returned.empty()) {
      --top_;
    }
    return entry;
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (auto level = levels_.rbegin(); level != levels_.rend(); ++level) {
      std::vector<Entry> returned = level->returned;
      std::sort_heap(returned.begin(), returned.end(), Later{});
      std::for_each(returned.rbegin(), returned.rend(), visit);
      level->fresh.for_each(visit);
    }
  }

 private:
  struct Later {
    bool operator()(const Entry& left, const Entry& right) const { return left.sequence > right.sequence; }
  };

  struct Level {
    /// A heap of requeued messages. Messages leave from the head, so all of these are older than those in `fresh`.
    std::vector<Entry> returned;
    Ring<Entry> fresh;
  };

  Level& admit(const Entry& entry) {
    const std::size_t level = level_of(entry.message);
    top_ = std::max(top_, level);
    ++size_;
    bytes_ += entry.message.size;
    return levels_[level];
  }

  std::vector<Level> levels_;
  std::size_t top_ = 0;
  std::uint64_t size_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace brokersim::core
