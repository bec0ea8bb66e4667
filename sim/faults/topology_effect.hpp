#pragma once

#include "sim/faults/effect.hpp"

namespace brokersim {

/// Deletes queues and removes bindings, as an operator might, and puts them back.
class TopologyEffect final : public Effect {
 public:
  /// A binding that is to be added is taken away here.
  TopologyEffect(Cast& cast, const FaultSpec& spec);
  void strike(Time until, Dice dice, Exposure& caught) override;

 private:
  void set_bindings(bool exist);
  void heal();
  template <typename Visit>
  void for_each_queue(Visit visit);

  Cluster& cluster_;
  const FaultSpec& spec_;
  Deadline heal_timer_;
};

}  // namespace brokersim
