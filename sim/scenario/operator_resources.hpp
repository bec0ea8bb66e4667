#pragma once

#include <vector>

#include "sim/input/node.hpp"

namespace brokersim {

/// Whether it is a resource of RabbitMQ's Kubernetes operators.
bool is_operator_resource(const Node& node);

/// The definitions that the Messaging Topology Operator would make of them. Kinds that have no bearing on messages are
/// passed over. Throws InputError for an unknown kind, or if they are for several clusters.
Node definitions_of_resources(const std::vector<const Node*>& resources);

}  // namespace brokersim
