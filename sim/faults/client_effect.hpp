#pragma once

#include <vector>

#include "sim/faults/effect.hpp"

namespace brokersim {

/// Strikes processes and their connections, and with them every client that shares one.
class ClientEffect final : public Effect {
 public:
  ClientEffect(Cast& cast, const FaultSpec& spec);
  void strike(Time until, Dice dice, Exposure& caught) override;
  void on_over(Exposure& caught) override;

 private:
  [[nodiscard]] Exposure traffic() const;

  const FaultSpec& spec_;
  std::vector<Process*> victims_;
  /// Set while they have no connection on which traffic could be counted.
  std::optional<Exposure> traffic_before_;
};

}  // namespace brokersim
