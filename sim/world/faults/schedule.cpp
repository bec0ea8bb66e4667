#include "sim/world/faults/schedule.hpp"

namespace brokersim {
namespace {

/// A fault's dice depend on its kind, name and targets. Its place in the list only tells equal faults apart.
Dice dice_of(const Scenario& scenario, std::size_t index) {
  const FaultSpec& spec = scenario.faults[index];
  const auto earlier_equals =
      std::count_if(scenario.faults.begin(), scenario.faults.begin() + static_cast<std::ptrdiff_t>(index),
                    [&](const FaultSpec& other) {
                      return other.kind == spec.kind && other.name == spec.name && other.targets == spec.targets;
                    });
  return scenario.dice()
      .with(name_of(spec.kind))
      .with(spec.name)
      .with(spec.target())
      .with(static_cast<std::uint64_t>(earlier_equals));
}

}  // namespace

FaultSchedule::FaultSchedule(const Scenario& scenario, std::size_t index)
    : spec_(scenario.faults[index]),
      dice_(dice_of(scenario, index)),
      until_(std::min(scenario.duration - 1, spec_.until ? spec_.until->draw(dice_.with("until")) : never)),
      next_(spec_.when ? never
            : spec_.at ? spec_.at->draw(dice_.with("at"))
                       : gap()) {
  check_bounds();
}

void FaultSchedule::advance() {
  ++struck_;
  next_ = spec_.every ? next_ + gap() : never;
  check_bounds();
}

void FaultSchedule::check_bounds() {
  if (next_ > until_ || (spec_.count && struck_ >= *spec_.count)) {
    next_ = never;
  }
}

}  // namespace brokersim
