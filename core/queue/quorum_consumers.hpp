#pragma once

#include <cstdint>
#include <vector>

#include "core/queue/consumer.hpp"

namespace brokersim::core {

/// Decides which consumer of a quorum queue gets the next message. Only consumers with credit are in the rotation.
class QuorumConsumers {
 public:
  /// With `yields`, a single active consumer gives way to one of higher priority.
  QuorumConsumers(bool single_active, bool yields) : single_active_(single_active), yields_(yields) {}

  /// The consumers that are served, and cancelled ones that still hold messages.
  [[nodiscard]] const std::vector<Consumer*>& attached() const { return attached_; }
  /// The consumers that stand by to replace the single active consumer.
  [[nodiscard]] const std::vector<Consumer*>& waiting() const { return waiting_; }

  void set_yielding(bool yields) { yields_ = yields; }
  void add(Consumer& consumer);
  void cancel(Consumer& consumer);
  void remove_waiting_of(const Channel& channel) { remove(waiting_, channel); }
  void remove_attached_of(const Channel& channel) { remove(attached_, channel); }

  /// Returns the consumer that gets the next message, or null. The call uses up that consumer's turn and one credit.
  Consumer* take_turn();
  /// Notes that one of the consumer's deliveries was settled. Call `review` after the last of a batch.
  static void refund(Consumer& consumer);
  void review(Consumer& consumer);
  /// Chooses the single active consumer, if the queue has that mode.
  void elect() {
    if (single_active_) [[unlikely]] {
      elect_single();
    }
  }

 private:
  void remove(std::vector<Consumer*>& group, const Channel& channel);
  void elect_single();
  void attach(Consumer& consumer);
  void detach(Consumer& consumer);
  void stand_by(Consumer& consumer);
  [[nodiscard]] Consumer* single_active() const;

  bool single_active_;
  bool yields_;
  std::vector<Consumer*> attached_;
  std::vector<Consumer*> waiting_;
  Rotation rotation_;
  std::uint64_t joined_ = 0;
};

}  // namespace brokersim::core
