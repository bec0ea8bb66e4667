#pragma once

#include "sim/world/faults/effect.hpp"

namespace brokersim {

/// Deletes queues and removes bindings, as an operator might, and puts them back.
class TopologyEffect final : public Effect {
 public:
  /// For `add_bindings`, the constructor removes the bindings, so that the strike can add them.
  enum class Action : std::uint8_t { delete_queues, remove_bindings, add_bindings };

  TopologyEffect(Deployment& deployment, const FaultSpec& spec, Action action);
  void strike(Time until, Dice dice, Exposure& caught) override;

 private:
  void set_bindings(bool exist);
  void expose(Time until, Exposure& caught);
  void delete_queues(Exposure& caught);
  void restore_queues();
  void heal();
  template <typename Visit>
  void for_each_queue(Visit visit);

  Cluster& cluster_;
  const FaultSpec& spec_;
  Action action_;
  Deadline heal_timer_;
};

}  // namespace brokersim
