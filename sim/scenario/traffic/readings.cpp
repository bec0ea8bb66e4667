#include "sim/scenario/traffic/readings.hpp"

#include <algorithm>
#include <tuple>

namespace brokersim::traffic {

std::optional<Reading> Readings::best_of(const Address& queue) const {
  const auto found = queues.find(queue);
  if (found == queues.end()) {
    return std::nullopt;
  }
  // Higher totals are later. The order of the files decides nothing.
  const auto merit = [](const Reading& reading) {
    return std::tuple(reading.flow.has_value(), reading.flow ? reading.flow->basis : Flow::Basis{},
                      reading.flow ? reading.flow->seconds : 0, reading.totals.published + reading.totals.deliveries(),
                      reading.levels.value_or(Levels{}).messages(), reading.origin);
  };
  std::vector<Reading> all = found->second;
  std::ranges::sort(all, std::greater{}, merit);
  Reading best = all.front();
  for (const Reading& other : all) {
    if (!best.levels) {
      best.levels = other.levels;
    } else if (!best.levels->consumers && other.levels) {
      best.levels->consumers = other.levels->consumers;
    }
    if (best.flow && !best.flow->counts_deliveries && other.flow && other.flow->counts_deliveries) {
      const double published = best.flow->per_second.published;
      best.totals = other.totals;
      best.flow->per_second = other.flow->per_second;
      best.flow->per_second.published = published;
      best.flow->counts_deliveries = true;
    }
  }
  return best;
}

Levels Readings::fullest(const Address& queue) const {
  Levels best;
  if (const auto found = queues.find(queue); found != queues.end()) {
    for (const Reading& reading : found->second) {
      if (const Levels levels = reading.levels.value_or(Levels{});
          levels.bytes && std::pair(levels.messages(), levels.bytes) > std::pair(best.messages(), best.bytes)) {
        best = levels;
      }
    }
  }
  return best;
}

}  // namespace brokersim::traffic
