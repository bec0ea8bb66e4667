#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "core/amqp/content.hpp"
#include "core/broker_config.hpp"
#include "core/queue/entry.hpp"
#include "core/support/ring.hpp"

namespace brokersim::core {

/// The ready messages of a quorum queue: returned ones first, then a lane for each level of priority.
class QuorumBacklog {
 public:
  explicit QuorumBacklog(const BrokerConfig& limits)
      : priorities_(limits.quorum_priorities), weighs_properties_(limits.weighs_properties) {}

  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

  void append(const Entry& entry) { admit(entry, lane_for(entry.message.content->priority_or(normal_priority))); }
  void append_without_priority(const Entry& entry) { admit(entry, lane_for(normal_priority)); }
  void put_back(const Entry& entry) { admit(entry, returned_lane); }

  [[nodiscard]] Time head_expiry() const {
    return has_seen_ttl_ && !empty() ? lanes_[next_lane()].front().expiry : never;
  }

  Entry pop() {
    const unsigned lane = next_lane();
    if (lane != returned_lane) {
      turn_ = turn_ == normal_turn ? 0 : turn_ + 1;
    }
    return take(lane);
  }

  /// With strict priorities the head of every lane can expire. Otherwise only the next message to be delivered can.
  [[nodiscard]] Time next_expiry() const {
    if (!has_seen_ttl_ || priorities_ != QuorumPriorities::strict) {
      return head_expiry();
    }
    Time earliest = never;
    for_each_lane([&](unsigned lane) { earliest = std::min(earliest, lanes_[lane].front().expiry); });
    return earliest;
  }

  template <typename Visit>
  void take_expired(Time now, Visit visit) {
    if (priorities_ != QuorumPriorities::strict) {
      while (next_expiry() <= now) {
        visit(pop());
      }
      return;
    }
    for_each_lane([&](unsigned lane) {
      while (!lanes_[lane].empty() && lanes_[lane].front().expiry <= now) {
        visit(take(lane));
      }
    });
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    for_each_lane([&](unsigned lane) { lanes_[lane].for_each(visit); });
  }

 private:
  static constexpr std::uint8_t normal_priority = 4;
  static constexpr unsigned returned_lane = 32;
  static constexpr int normal_turn = 2;

  static std::uint64_t bit(unsigned lane) { return std::uint64_t{1} << lane; }
  static unsigned highest(std::uint64_t lanes) { return 63U - static_cast<unsigned>(std::countl_zero(lanes)); }

  [[nodiscard]] unsigned lane_for(unsigned priority) const {
    if (priorities_ == QuorumPriorities::strict) {
      return std::min(priority, returned_lane - 1);
    }
    return priorities_ == QuorumPriorities::two_levels && priority > normal_priority ? 1 : 0;
  }

  [[nodiscard]] unsigned next_lane() const {
    // A normal message never overtakes an older one of high priority.
    const bool normal_goes = filled_ == (bit(0) | bit(1)) && priorities_ == QuorumPriorities::two_levels &&
                             turn_ == normal_turn && lanes_[0].front().sequence < lanes_[1].front().sequence;
    return normal_goes ? 0 : highest(filled_);
  }

  /// Visits the lanes that hold messages, the most urgent first.
  template <typename Visit>
  void for_each_lane(Visit visit) const {
    for (std::uint64_t rest = filled_; rest != 0; rest ^= bit(highest(rest))) {
      visit(highest(rest));
    }
  }

  void admit(const Entry& entry, unsigned lane) {
    lanes_[lane].push(entry);
    filled_ |= bit(lane);
    has_seen_ttl_ |= entry.expiry != never;
    ++size_;
    bytes_ += weight_of(entry.message, weighs_properties_);
  }

  Entry take(unsigned lane) {
    const Entry entry = lanes_[lane].pop();
    filled_ ^= lanes_[lane].empty() ? bit(lane) : 0;
    --size_;
    bytes_ -= weight_of(entry.message, weighs_properties_);
    return entry;
  }

  QuorumPriorities priorities_;
  bool weighs_properties_;
  /// Most queues never see a TTL, and need not look for expired messages after every command.
  bool has_seen_ttl_ = false;
  int turn_ = 0;
  std::uint64_t filled_ = 0;
  std::uint64_t size_ = 0;
  std::uint64_t bytes_ = 0;
  std::array<Ring<Entry>, returned_lane + 1> lanes_;
};

}  // namespace brokersim::core
