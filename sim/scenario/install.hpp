#pragma once

#include "core/broker.hpp"
#include "sim/scenario/topology.hpp"

namespace brokersim {

/// Declares everything. What RabbitMQ would refuse throws an InputError with the line of the object.
void install(const Topology& topology, core::Broker& broker);

}  // namespace brokersim
