#pragma once

#include <nlohmann/json.hpp>
#include <vector>

#include "sim/formats/output/json.hpp"
#include "sim/world/world.hpp"

namespace brokersim {

/// Gathers what only the plots need, at no cost for each message. Construct it before the world runs.
class PlotData : Pinned {
 public:
  explicit PlotData(World& world);
  ~PlotData();

  /// Gives the `plots` of the result, once the world has run.
  [[nodiscard]] Json describe();

 private:
  /// What each queue held, ready or unacked, at one moment. Empty queues are left out.
  struct Sample {
    Time time;
    std::vector<std::pair<Account, std::uint64_t>> depths;
  };

  void await_end_of_interval();
  void sample();
  /// The deepest queue comes first.
  [[nodiscard]] std::vector<Account> queues_with_a_backlog() const;
  /// By the name of each queue, what it held just before each of the times.
  [[nodiscard]] Json depths_before(const std::vector<Time>& times, const std::vector<Account>& queues) const;
  [[nodiscard]] Json describe_close_up(const std::vector<Account>& queues) const;

  World& world_;
  Timeline& timeline_;
  Json routes_;
  /// There is one sample for each busy interval of the timeline, taken at its end.
  std::vector<Sample> samples_;
  Time interval_ = 0;
  Timer timer_;
};

}  // namespace brokersim
