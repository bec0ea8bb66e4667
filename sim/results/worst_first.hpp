#pragma once

#include <string>
#include <vector>

#include "sim/formats/output/json.hpp"

/// The orders in which summaries, reports and plots list things, so that what they leave out matters least.
namespace brokersim::summary {

/// A named item whose `figures` point into a result.
struct Ranked {
  std::string name;
  const Json* figures;
  /// The numbers are compared from the front, and higher is worse.
  std::vector<double> badness;
};

/// These rank by messages lost, failed and stuck; then by the verdict's objections; then by unmodelled messages,
/// backlog and slowness. A consumer counts the messages of its queue.
std::vector<Ranked> worst_publishers(const Json& result);
std::vector<Ranked> worst_consumers(const Json& result);
std::vector<Ranked> worst_queues(const Json& result);
/// Ranks the entries of `pending_by_place`: stuck before moving before parked.
std::vector<Ranked> worst_places(const Json& result);
/// Faults that never fired come first, then those that the run did not recover from, then those that caught most.
std::vector<Ranked> worst_faults(const Json& result);

void sort_worst_first(std::vector<Ranked>& items);

}  // namespace brokersim::summary
