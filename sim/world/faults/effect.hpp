#pragma once

#include <memory>

#include "sim/world/deployment.hpp"

namespace brokersim {

/// What a kind of fault does to its targets.
class Effect : Pinned {
 public:
  /// The deployment and the spec must outlive the effect.
  static std::unique_ptr<Effect> create(Deployment& deployment, const FaultSpec& spec);
  virtual ~Effect() = default;

  /// The strike lasts until `until`. What it catches is added to `caught`, in part after this call returns.
  virtual void strike(Time until, Dice dice, Exposure& caught) = 0;
  /// When the effect ends, if that is later than the `until` of its strikes. The answer may grow until then.
  [[nodiscard]] virtual Time lingers_until() const { return 0; }
  /// Called when no strike of the fault is going on any more, or the run is over. It may be called twice.
  virtual void on_over(Exposure& /*caught*/) {}
};

}  // namespace brokersim
