#pragma once

#include <algorithm>
#include <cstdint>

#include "core/support/ring.hpp"
#include "sim/world/network/packets.hpp"

namespace brokersim {

/// Confirms that wait behind publishes.
///
/// Another process than the queue writes the quorum log and large classic messages. While the queue's mailbox is full,
/// the news of such a write waits its turn there. That costs no throughput, but a crash then leaves more messages
/// stored and unconfirmed. The lengths are those of the confirms that a saturated broker was measured to send.
class ConfirmLag {
 public:
  [[nodiscard]] bool empty() const { return waiting_.empty(); }

  void add(const Reply& confirm, std::uint32_t message_size) {
    constexpr std::uint32_t most_messages = 100;
    constexpr std::uint32_t most_bytes = 1U << 20U;
    waiting_.push({confirm, taken_in_ + std::min(most_messages, most_bytes / std::max(message_size, 1U))});
  }

  void count_publish() { ++taken_in_; }

  /// Sends the confirms whose turn has come, or all of them if the mailbox is no longer full.
  template <typename Send>
  void release(bool is_saturated, Send send) {
    while (!waiting_.empty() && (!is_saturated || waiting_.front().due <= taken_in_)) {
      send(waiting_.pop().confirm);
    }
  }

 private:
  struct Waiting {
    Reply confirm;
    std::uint64_t due;
  };

  Ring<Waiting> waiting_;
  std::uint64_t taken_in_ = 0;
};

}  // namespace brokersim
