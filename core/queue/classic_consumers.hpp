#pragma once

#include <cstdint>
#include <vector>

#include "core/queue/consumer.hpp"

namespace brokersim::core {

/// Decides which consumer of a classic queue gets the next message.
///
/// A consumer keeps its place in the rotation when its prefetch fills. It is set aside only if its turn comes while it
/// is full, and then it rejoins at the back.
class ClassicConsumers {
 public:
  explicit ClassicConsumers(bool single_active) : single_active_(single_active) {}

  [[nodiscard]] const std::vector<Consumer*>& all() const { return all_; }
  [[nodiscard]] bool admits(bool exclusive) const;

  void add(Consumer& consumer);
  void remove(Consumer& consumer);
  /// Returns whether the channel had any consumer here.
  bool remove_all_of(const Channel& channel);

  /// Returns the consumer that gets the next message, or null. The call uses up that consumer's turn and one credit.
  Consumer* take_turn();
  /// Gives one credit back, and returns whether the consumer's prefetch had been full.
  static bool refund(Consumer& consumer) { return is_limited(consumer) && consumer.credit++ == 0; }
  [[gnu::noinline]] void unblock(const Channel& channel, const Queue& queue);
  void clear();

 private:
  static bool is_limited(const Consumer& consumer) { return consumer.prefetch != 0 && !consumer.no_ack; }
  bool spend_or_block(Consumer& consumer);
  [[gnu::noinline]] void block(Consumer& consumer);
  void forget(Consumer& consumer);
  void elect();

  bool single_active_;
  Consumer* active_ = nullptr;
  std::vector<Consumer*> all_;
  Rotation rotation_;
  std::uint64_t blockings_ = 0;
  std::vector<Consumer*> unblocking_;
};

}  // namespace brokersim::core
