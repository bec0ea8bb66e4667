#pragma once

#include <string>

#include "sim/scenario/topology.hpp"

namespace brokersim::audit {

/// A commented scenario that sends messages through the topology and kills the broker meanwhile.
/// `definitions_path` is written into it as given. Throws InputError for what RabbitMQ would refuse.
std::string starter_scenario(const Topology& topology, const std::string& definitions_path);

}  // namespace brokersim::audit
