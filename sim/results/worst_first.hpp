#pragma once

#include <string>
#include <vector>

#include "sim/formats/output/json.hpp"

/// The orders in which summaries, reports and plots list things, so that what they leave out matters least.
namespace brokersim::summary {

/// Points into a result.
struct Ranked {
  std::string name;
  const Json* figures;
  /// Compared from the front; the higher, the worse.
  std::vector<double> badness;
};

/// By messages lost, failed and stuck; then those that the verdict objects to; then by unmodelled messages, backlog and
/// slowness. A consumer counts the messages of its queue.
std::vector<Ranked> worst_publishers(const Json& result);
std::vector<Ranked> worst_consumers(const Json& result);
std::vector<Ranked> worst_queues(const Json& result);
/// Of `pending_by_place`: stuck before moving before parked.
std::vector<Ranked> worst_places(const Json& result);
/// Those that never fired, then those that were not got over, then by how much they caught.
std::vector<Ranked> worst_faults(const Json& result);

void sort_worst_first(std::vector<Ranked>& items);

}  // namespace brokersim::summary
