#pragma once

#include <vector>

#include "sim/faults/effect.hpp"

namespace brokersim {

/// Strikes nodes, their disks and the links between them.
class NodeEffect final : public Effect {
 public:
  NodeEffect(Cast& cast, const FaultSpec& spec) : cast_(cast), cluster_(cast.cluster), spec_(spec) {}
  void strike(Time until, Dice dice, Exposure& caught) override;

 private:
  [[nodiscard]] core::NodeId leader() const;
  [[nodiscard]] std::vector<Machine*> victims(Dice dice) const;
  void expose(const std::vector<Machine*>& machines, Time until, Exposure& caught) const;

  Cast& cast_;
  Cluster& cluster_;
  const FaultSpec& spec_;
};

}  // namespace brokersim
