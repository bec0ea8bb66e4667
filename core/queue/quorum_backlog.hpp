#pragma once

#include <cstdint>

#include "core/queue/entry.hpp"
#include "core/support/ring.hpp"

namespace brokersim::core {

/// The ready messages of a quorum queue: returned ones first, then two of high priority to one of normal.
class QuorumBacklog {
 public:
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

  void append(const Entry& entry, bool high_priority) { admit(entry, high_priority ? high_ : normal_); }
  void put_back(const Entry& entry) { admit(entry, returned_); }

  [[nodiscard]] const Entry& head() const { return (this->*next_lane()).front(); }

  Entry pop() {
    const Lane lane = next_lane();
    if (lane != &QuorumBacklog::returned_) {
      turn_ = turn_ == normal_turn ? 0 : turn_ + 1;
    }
    const Entry entry = (this->*lane).pop();
    --size_;
    bytes_ -= entry.message.size;
    return entry;
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    returned_.for_each(visit);
    high_.for_each(visit);
    normal_.for_each(visit);
  }

 private:
  using Lane = Ring<Entry> QuorumBacklog::*;
  static constexpr int normal_turn = 2;

  void admit(const Entry& entry, Ring<Entry>& lane) {
    lane.push(entry);
    ++size_;
    bytes_ += entry.message.size;
  }

  [[nodiscard]] Lane next_lane() const {
    if (!returned_.empty()) {
      return &QuorumBacklog::returned_;
    }
    // A normal message never overtakes an older urgent one.
    const bool normal_goes = high_.empty() || (turn_ == normal_turn && !normal_.empty() &&
                                               normal_.front().sequence < high_.front().sequence);
    return normal_goes ? &QuorumBacklog::normal_ : &QuorumBacklog::high_;
  }

  Ring<Entry> returned_;
  Ring<Entry> high_;
  Ring<Entry> normal_;
  int turn_ = 0;
  std::uint64_t size_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace brokersim::core
