#pragma once

#include <nlohmann/json.hpp>
#include <vector>

#include "sim/output/json.hpp"
#include "sim/world/world.hpp"

namespace brokersim {

/// Gathers what only the plots need, at no cost for each message. Make it before the world runs.
class PlotData : Pinned {
 public:
  explicit PlotData(World& world);

  /// After the run: the `plots` of its result.
  [[nodiscard]] Json describe();

 private:
  void sample();
  void record_depths();
  [[nodiscard]] Json describe_depths();

  World& world_;
  Json routes_;
  Time interval_ = millisecond;
  std::size_t samples_ = 0;
  /// By account, at the end of each interval. Each ends with its latest sample above 0.
  std::vector<std::vector<std::uint64_t>> depths_;
  Timer timer_;
};

}  // namespace brokersim
