#pragma once

#include <memory>

#include "sim/world/deployment.hpp"

namespace brokersim {

/// What a kind of fault does to its targets.
class Effect : Pinned {
 public:
  /// Both must outlive it.
  static std::unique_ptr<Effect> create(Deployment& deployment, const FaultSpec& spec);
  virtual ~Effect() = default;

  /// It lasts until `until`. It adds what it catches to `caught`, some of it only later.
  virtual void strike(Time until, Dice dice, Exposure& caught) = 0;
  /// No strike of it is going on any more, or the run is over. It may be told twice.
  virtual void on_over(Exposure& /*caught*/) {}
};

}  // namespace brokersim
