#pragma once

#include <vector>

#include "sim/world/faults/effect.hpp"

namespace brokersim {

/// Strikes nodes, their disks and the links between them.
class NodeEffect final : public Effect {
 public:
  enum class Action : std::uint8_t { stop, freeze, split_off, slow_disk, stall_disk, raise_alarm };

  NodeEffect(Deployment& deployment, const FaultSpec& spec, Action action)
      : deployment_(deployment), cluster_(deployment.cluster), spec_(spec), action_(action) {}
  void strike(Time until, Dice dice, Exposure& caught) override;

 private:
  [[nodiscard]] core::NodeId leader() const;
  [[nodiscard]] std::vector<Machine*> victims(Dice dice) const;
  void expose(const std::vector<Machine*>& machines, Time until, Exposure& caught) const;

  Deployment& deployment_;
  Cluster& cluster_;
  const FaultSpec& spec_;
  Action action_;
};

}  // namespace brokersim
