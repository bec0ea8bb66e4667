#pragma once

#include <functional>
#include <memory>

#include "sim/jobs/wire/endpoint.hpp"

namespace brokersim::serve {

enum class Welcome : std::uint8_t { refused, kept_waiting, accepted };

/// Where connections come in.
struct Entrance {
  /// What a client meets that calls now.
  [[nodiscard]] Welcome welcome(Cluster& cluster) const {
    const Time now = cluster.engine().now();
    const Machine& machine = node ? cluster.machines()[*node] : cluster.first_open_machine(0);
    const bool is_silent = now < std::max(machine.silent_until, program.silent_until);
    if (now < program.refused_until || (!machine.is_up && !is_silent)) {
      return Welcome::refused;
    }
    return is_silent || (is_held && is_held()) ? Welcome::kept_waiting : Welcome::accepted;
  }

  /// Whose connections they are.
  Program& program;
  std::optional<core::NodeId> node;
  std::function<std::unique_ptr<wire::Witness>()> make_witness;
  /// While this says so, clients are left waiting.
  std::function<bool()> is_held{};
};

}  // namespace brokersim::serve
