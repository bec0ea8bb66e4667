#pragma once

#include <vector>

#include "sim/formats/input/document_node.hpp"

namespace brokersim {

/// Whether the value is a resource of RabbitMQ's Kubernetes operators.
bool is_operator_resource(const DocumentNode& node);

/// The definitions that the Messaging Topology Operator would make of these resources. Kinds that have no bearing on
/// messages are ignored. Throws InputError for an unknown kind, or if the resources are for several clusters.
DocumentNode definitions_of_resources(const std::vector<const DocumentNode*>& resources);

}  // namespace brokersim
