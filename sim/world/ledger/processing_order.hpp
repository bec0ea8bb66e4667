#pragma once

#include <cstdint>
#include <unordered_map>

namespace brokersim {

/// Tells whether one queue's messages are processed in the order in which each publisher produced them.
class ProcessingOrder {
 public:
  /// Call this once for each message. A backlog is older than all that was published during the run.
  bool keeps(std::uint32_t publisher, std::uint64_t number, bool is_backlog) {
    has_seen_newer_ |= !is_backlog;
    first_publisher_ = first_highest_ == 0 ? publisher : first_publisher_;
    std::uint64_t& highest = publisher == first_publisher_ ? first_highest_ : highest_of_other(publisher);
    if (number < highest || (is_backlog && has_seen_newer_)) {
      return false;
    }
    highest = number;
    return true;
  }

 private:
  [[gnu::noinline]] std::uint64_t& highest_of_other(std::uint32_t publisher) { return others_[publisher]; }

  /// Most queues have one publisher, whose highest number so far needs no lookup.
  std::uint32_t first_publisher_ = 0;
  bool has_seen_newer_ = false;
  std::uint64_t first_highest_ = 0;
  std::unordered_map<std::uint32_t, std::uint64_t> others_;
};

}  // namespace brokersim
