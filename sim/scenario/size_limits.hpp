#pragma once

#include <cstddef>

#include "sim/input/node.hpp"

/// How much a scenario or a definitions file may hold. Each limit is well above real use, and below what would take
/// minutes or gigabytes before the first message.
namespace brokersim {

struct Scenario;
struct Topology;

/// The items of a list of a scenario or a definitions file. Throws InputError if there are too many.
const std::vector<Node>& limited_items(const Node& list);

/// What the items of several lists come to together. Each throws InputError.
void check_size(const Topology& topology);
void check_size(const Scenario& scenario, const Node& document);

}  // namespace brokersim
