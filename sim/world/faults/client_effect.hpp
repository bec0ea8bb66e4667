#pragma once

#include <vector>

#include "sim/world/faults/effect.hpp"

namespace brokersim {

/// Strikes processes and their connections, and so every client that shares such a connection.
class ClientEffect final : public Effect {
 public:
  enum class Action : std::uint8_t { crash, stop, reset, black_hole, slow_down, pause };

  ClientEffect(Deployment& deployment, const FaultSpec& spec, Action action);
  void strike(Time until, Dice dice, Exposure& caught) override;
  [[nodiscard]] Time lingers_until() const override;
  void on_over(Exposure& caught) override;

 private:
  [[nodiscard]] Exposure traffic() const;
  void strike(Program& program, Time until, Exposure& caught) const;

  Deployment& deployment_;
  const FaultSpec& spec_;
  Action action_;
  std::vector<Process*> victims_;
  /// This is set while the victims have no connection on which traffic could be counted.
  std::optional<Exposure> traffic_before_;
};

}  // namespace brokersim
