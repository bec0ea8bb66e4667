#pragma once

#include <cstdint>
#include <vector>

#include "core/queue/consumer.hpp"

namespace brokersim::core {

/// Whose turn it is at a quorum queue. Only consumers with credit are in the rotation.
class QuorumConsumers {
 public:
  /// With `yields`, a single active consumer gives way to one of higher priority.
  QuorumConsumers(bool single_active, bool yields) : single_active_(single_active), yields_(yields) {}

  /// Those that are served, and cancelled ones that still hold messages.
  [[nodiscard]] const std::vector<Consumer*>& attached() const { return attached_; }
  /// Those that stand by for a single active consumer.
  [[nodiscard]] const std::vector<Consumer*>& waiting() const { return waiting_; }

  void add(Consumer& consumer);
  void cancel(Consumer& consumer);
  void remove_waiting_of(const Channel& channel) { remove(waiting_, channel); }
  void remove_attached_of(const Channel& channel) { remove(attached_, channel); }

  /// Who gets the next message; or null. It uses up the turn and the credit.
  Consumer* take_turn();
  /// One of its messages was settled. Call `review` after the last.
  static void refund(Consumer& consumer);
  void review(Consumer& consumer);
  /// Lets the right consumer be the single active one.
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
