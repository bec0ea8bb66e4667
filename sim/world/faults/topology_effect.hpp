#pragma once

#include "sim/world/faults/effect.hpp"

namespace brokersim {

/// Deletes queues and exchanges and removes bindings, as an operator might, and puts them back.
class TopologyEffect final : public Effect {
 public:
  /// For `add_bindings`, the constructor removes the bindings, so that the strike can add them.
  enum class Action : std::uint8_t { delete_queues, delete_exchanges, remove_bindings, add_bindings };

  TopologyEffect(Deployment& deployment, const FaultSpec& spec, Action action);
  void strike(Time until, Dice dice, Exposure& caught) override;

 private:
  /// Whether the fault removes the binding, by itself or with a queue or an exchange.
  [[nodiscard]] bool takes(const Topology::Binding& binding) const;
  void set_bindings(bool exist);
  void expose(Time until, Exposure& caught);
  void delete_queues(Exposure& caught);
  void delete_exchanges();
  void restore_objects();
  void heal();
  template <typename Visit>
  void for_each_queue(Visit visit);
  template <typename Visit>
  void for_each_exchange(Visit visit);

  Cluster& cluster_;
  const FaultSpec& spec_;
  Action action_;
  Deadline heal_timer_;
};

}  // namespace brokersim
