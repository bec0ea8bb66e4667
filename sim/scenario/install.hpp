#pragma once

#include "core/broker.hpp"
#include "sim/scenario/topology.hpp"

namespace brokersim {

/// Declares everything. What RabbitMQ would refuse throws an InputError with the line of the object.
void install(const Topology& topology, core::Broker& broker);

/// Each declares again what has gone of one object, as an application does when it starts. A queue gets its bindings.
void restore_exchange(const Topology& topology, core::VirtualHost& vhost, const std::string& name);
core::Queue& restore_queue(const Topology& topology, core::VirtualHost& vhost, const std::string& name);

}  // namespace brokersim
