#pragma once

#include <string>
#include <vector>

#include "sim/scenario/distribution.hpp"

namespace brokersim {

/// When a publisher's messages fall due, counted from the publisher's start.
struct Arrivals {
  enum class Shape : std::uint8_t { even, poisson, burst, ramp, recorded };

  Shape shape{};
  /// For a ramp, this is the final rate.
  double per_second = 0;
  double initial_per_second = 0;
  std::uint64_t burst_size = 0;
  /// The time between bursts, or the length of the ramp.
  Distribution span;
  std::vector<Time> times;
  std::string file;

  /// The time in seconds at which a message falls due, given the time of the previous one. `index` counts from 0.
  [[nodiscard]] double seconds_of(std::uint64_t index, double previous, Dice dice) const {
    return shape == Shape::even ? static_cast<double>(index) / per_second : uneven_seconds_of(index, previous, dice);
  }

  /// The average rate over the first `count` messages.
  [[nodiscard]] double mean_per_second(std::uint64_t count) const;

 private:
  [[nodiscard]] double uneven_seconds_of(std::uint64_t index, double previous, Dice dice) const;
  [[nodiscard]] double ramp_seconds_of(double index) const;
};

namespace formats {

Format<Arrivals> arrivals();

}  // namespace formats
}  // namespace brokersim
