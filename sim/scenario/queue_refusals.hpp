#pragma once

#include <string>
#include <vector>

#include "core/amqp/methods.hpp"
#include "core/broker_config.hpp"
#include "sim/scenario/topology.hpp"

namespace brokersim {

struct QueueRefusal {
  /// The name of an argument, or else `exclusive`, `auto-delete` or `non-durable`.
  std::string cause;
  std::string error;
};

/// A broker stops at the first thing that it refuses in a declaration. This asks it about each property and argument in
/// turn, and takes out those that it refuses. The declaration must have been through `core::completed`.
std::vector<QueueRefusal> take_out_refused(core::method::QueueDeclare& declaration, const core::BrokerConfig& limits);

/// The declaration as the broker stores it, with the default type of its vhost.
core::method::QueueDeclare stored_declaration(const Topology& topology, const Topology::Queue& queue);

}  // namespace brokersim
