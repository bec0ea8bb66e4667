#pragma once

#include <vector>

#include "sim/formats/input/document_node.hpp"

namespace brokersim {

/// Whether it is a resource of RabbitMQ's Kubernetes operators.
bool is_operator_resource(const DocumentNode& node);

/// The definitions that the Messaging Topology Operator would make of them. Kinds that have no bearing on messages are
/// passed over. Throws InputError for an unknown kind, or if they are for several clusters.
DocumentNode definitions_of_resources(const std::vector<const DocumentNode*>& resources);

}  // namespace brokersim
