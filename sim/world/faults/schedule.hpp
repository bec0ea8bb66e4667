#pragma once

#include "sim/scenario/scenario.hpp"

namespace brokersim {

/// When a fault strikes. Each fault has its own dice, so that adding or changing another does not move its strikes.
class FaultSchedule {
 public:
  FaultSchedule(const Scenario& scenario, std::size_t index);

  /// Gives `never` once there are no more strikes.
  [[nodiscard]] Time next() const { return next_; }
  [[nodiscard]] Time next_downtime() const { return spec_.downtime.draw(dice_.with("for").with(struck_)); }
  /// The dice for whatever else the next strike leaves to chance.
  [[nodiscard]] Dice next_dice() const { return dice_.with("strike").with(struck_); }
  void advance();

 private:
  [[nodiscard]] Time gap() const { return std::max<Time>(1, spec_.every->draw(dice_.with("every").with(struck_))); }
  void check_bounds();

  const FaultSpec& spec_;
  Dice dice_;
  Time until_;
  std::uint64_t struck_ = 0;
  Time next_;
};

}  // namespace brokersim
