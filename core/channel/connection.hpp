#pragma once

#include <vector>

#include "core/host.hpp"
#include "core/partition.hpp"

namespace brokersim::core {

class Channel;
class VirtualHost;

struct Connection {
  VirtualHost* vhost = nullptr;
  Label label = 0;
  NodeId node = 0;
  /// The connection's node died, so the queues on other nodes cannot tell what became of the connection.
  bool died_with_node = false;
  bool is_open = true;
  /// False while the socket has no room. Classic queues then hold their deliveries back; quorum queues do not.
  bool is_writable = true;
  std::vector<Channel*> channels{};
  std::vector<Queue*> exclusive_queues{};
};

}  // namespace brokersim::core
