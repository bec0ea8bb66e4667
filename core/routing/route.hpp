#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace brokersim::core {

class Queue;

/// Where a message goes under one version of the topology.
struct Route {
  enum class Entrance : std::uint8_t { open, internal, missing };

  std::uint64_t topology_version = 0;
  Entrance entrance = Entrance::missing;
  /// Each once. Includes the stores of delayed-message exchanges.
  std::vector<Queue*> queues;
  /// What `mandatory` asks. A message that only waits in a delayed-message exchange has not reached a queue.
  bool reaches_a_queue = false;
  bool caught_by_alternate = false;
  /// All that it passes through, but for the default exchange.
  std::vector<std::string> exchanges{};

  bool operator==(const Route&) const = default;
};

}  // namespace brokersim::core
