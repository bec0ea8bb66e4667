#pragma once

#include "sim/formats/output/json.hpp"
#include "sim/results/result.hpp"
#include "sim/world/consumers/consumer.hpp"
#include "sim/world/publishers/publisher.hpp"

/// The clients' parts of a result. `end` is the length of the run.
namespace brokersim {

Json describe_publisher(const Publisher& publisher, const Ledger::Arrivals& arrivals, Time end, Detail detail);
Json describe_consumer(const Consumer& consumer, const Ledger& ledger, Time end, Detail detail);
Json describe_downstream(const Downstream& downstream);

}  // namespace brokersim
