#pragma once

#include "sim/scenario/traffic/load.hpp"

namespace brokersim::traffic {

/// A small load on every route, and a consumer on every queue that is not there to delay messages.
Load placeholder_load(const Router& router);

/// Whether the topology suggests that messages only wait in the queue until they expire into another.
bool looks_like_a_delay(const Router& router, const Address& queue);
/// Gives the queue a consumer of which nothing is known, and which keeps up with this rate.
void add_placeholder_consumer(Load& load, const Address& queue, double per_second);

}  // namespace brokersim::traffic
