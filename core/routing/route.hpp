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
  /// Each queue is listed once. The stores of delayed-message exchanges are included.
  std::vector<Queue*> queues;
  /// A mandatory message is returned if this is false. Waiting in a delayed-message exchange does not count.
  bool reaches_a_queue = false;
  bool caught_by_alternate = false;
  /// All exchanges that the message passes through, except the default exchange.
  std::vector<std::string> exchanges{};

  bool operator==(const Route&) const = default;
};

}  // namespace brokersim::core
