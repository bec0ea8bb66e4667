#pragma once

#include <cstddef>

#include "sim/formats/input/document_node.hpp"

/// How much a scenario or a definitions file may hold. Each limit is well above real use, and below what would take
/// minutes or gigabytes before the first message.
namespace brokersim {

struct Scenario;
struct Topology;

/// The items of a list of a scenario or a definitions file. Throws InputError if there are too many.
const std::vector<DocumentNode>& limited_items(const DocumentNode& list);

/// Each class starts as a copy of its client, so this check must come before the classes are read. Throws InputError.
void check_size_of_classes(const DocumentNode& document);

/// Checks the limits that span several lists. Both functions throw InputError.
void check_size(const Topology& topology);
void check_size(const Scenario& scenario, const DocumentNode& document);

}  // namespace brokersim
