#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "core/amqp/content.hpp"
#include "core/broker_config.hpp"
#include "core/queue/entry.hpp"

namespace brokersim::core {

/// Returned messages that a quorum queue holds back for delayed retry. They count towards its length limits.
class QuorumDelays {
 public:
  explicit QuorumDelays(const BrokerConfig& limits) : weighs_properties_(limits.weighs_properties) {}

  [[nodiscard]] std::uint64_t size() const { return entries_.size(); }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }
  [[nodiscard]] Time next_due() const { return entries_.empty() ? never : entries_.begin()->first.first; }

  void add(const Entry& entry, Time due) {
    entries_.emplace(std::pair(due, entry.sequence), entry);
    bytes_ += weight_of(entry.message, weighs_properties_);
  }

  Entry pop() {
    const Entry entry = entries_.extract(entries_.begin()).mapped();
    bytes_ -= weight_of(entry.message, weighs_properties_);
    return entry;
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (const auto& held : entries_) {
      visit(held.second);
    }
  }

 private:
  bool weighs_properties_;
  std::map<std::pair<Time, std::uint64_t>, Entry> entries_;
  std::uint64_t bytes_ = 0;
};

}  // namespace brokersim::core
