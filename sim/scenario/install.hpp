#pragma once

#include "core/broker.hpp"
#include "sim/scenario/topology.hpp"

namespace brokersim {

/// Declares the topology on the broker. An object that RabbitMQ would refuse causes an InputError with its line.
void install(const Topology& topology, core::Broker& broker);
/// Throws core::AmqpError if no client may give a queue or an exchange this name.
void check_declarable(const std::string& name);

}  // namespace brokersim
