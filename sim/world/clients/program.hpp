#pragma once

#include <functional>
#include <set>

#include "sim/world/cluster/cluster.hpp"

namespace brokersim {

/// A real program as far as the world knows it: its connections, and what faults have done to it. When the broker is
/// served to anyone, one program without a name stands for all clients.
struct Program : Pinned {
  explicit Program(const ProgramSpec& described) : spec(described) {}

  /// Lists the queues that it is subscribed to at this moment.
  [[nodiscard]] std::set<const core::Queue*> subscriptions() const {
    std::set<const core::Queue*> subscribed;
    for (const auto& [socket, name] : sockets) {
      for (const core::Channel* channel : socket->connection().channels) {
        for (const auto& consumer : channel->consumers()) {
          if (consumer->subscribed) {
            subscribed.insert(consumer->queue);
          }
        }
      }
    }
    return subscribed;
  }

  /// Whether it is connected and, if it consumes, subscribed, or else gone for good.
  [[nodiscard]] bool has_recovered() const {
    const bool is_connected =
        std::any_of(sockets.begin(), sockets.end(), [](const auto& each) { return each.first->is_sound(); });
    return !is_present || (is_connected && (queues.empty() || !subscriptions().empty()));
  }

  const ProgramSpec& spec;
  /// Each with the `connection_name` that its client gave.
  std::vector<std::pair<Socket*, std::string>> sockets;
  /// A fault leaves this connection alone, because it asked for the fault.
  const Socket* spared = nullptr;
  /// The queues that it has consumed from.
  std::set<Account> queues;
  /// Whether it is running, or will be again.
  bool is_present = true;

  // A new connection is refused, gets no answer, or is slow.
  Time refused_until = 0;
  Time silent_until = 0;
  Time slow_until = 0;
  Distribution slowness;

  // Whoever has the process does these. Each takes the end of the fault.
  std::function<void(Time)> crash;
  std::function<void(Time)> stop;
  std::function<void(Time)> pause;
  /// Adds the messages that only the process has.
  std::function<void(Exposure&)> add_exposure;
};

}  // namespace brokersim
