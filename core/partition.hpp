#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace brokersim::core {

/// Nodes are numbered from 0.
using NodeId = std::uint8_t;
inline constexpr std::size_t most_nodes = 5;

/// Which nodes of a cluster cannot hear each other. A node that is known to be down does not count as cut off.
struct Partition {
  /// Nodes on the same side can talk.
  std::array<std::uint32_t, most_nodes> sides{};
  /// The node has been silent for so long that it and the other nodes take each other for dead.
  std::array<bool, most_nodes> is_given_up{};

  [[nodiscard]] bool separates(NodeId one, NodeId other) const { return sides.at(one) != sides.at(other); }
  [[nodiscard]] bool has_given_up(NodeId one, NodeId other) const {
    return separates(one, other) && (is_given_up.at(one) || is_given_up.at(other));
  }

  bool operator==(const Partition&) const = default;
};

}  // namespace brokersim::core
