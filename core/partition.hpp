#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "core/support/time.hpp"

namespace brokersim::core {

/// Nodes are numbered from 0.
using NodeId = std::uint8_t;
inline constexpr std::size_t most_nodes = 5;

/// Erlang's net_setuptime: how long one try to connect to a silent node lasts.
inline constexpr Time connection_try = 7 * second;

/// One value for each pair of nodes, whichever is named first.
template <typename Value>
class ByPair {
 public:
  Value& at(NodeId one, NodeId other) { return values_.at(index_of(one, other)); }
  [[nodiscard]] const Value& at(NodeId one, NodeId other) const { return values_.at(index_of(one, other)); }

  bool operator==(const ByPair&) const = default;

 private:
  static std::size_t index_of(NodeId one, NodeId other) {
    return std::min(one, other) * most_nodes + std::max(one, other);
  }

  std::array<Value, most_nodes * most_nodes> values_{};
};

/// Which nodes of a cluster cannot hear each other. A node that is known to be down does not count as cut off.
struct Partition {
  struct Cut {
    bool is_open = false;
    /// When the two nodes took each other for dead. Until then their connection lives, and loses nothing.
    Time given_up_at = never;

    bool operator==(const Cut&) const = default;
  };

  ByPair<Cut> cuts;

  [[nodiscard]] bool separates(NodeId one, NodeId other) const { return cuts.at(one, other).is_open; }
  [[nodiscard]] bool has_given_up(NodeId one, NodeId other) const { return cuts.at(one, other).given_up_at != never; }

  bool operator==(const Partition&) const = default;
};

/// When a message that is sent at `now` is known to have failed: when the connection is given up or, after that, at the
/// end of the current try to connect again.
constexpr Time failure_after(Time now, Time given_up_at) {
  return now < given_up_at ? given_up_at : now + connection_try - (now - given_up_at) % connection_try;
}

}  // namespace brokersim::core
