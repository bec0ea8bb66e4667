#pragma once

#include "sim/scenario/traffic/load.hpp"

namespace brokersim::traffic {

/// The publishers, consumers and backlogs that give the router's queues the figures that were read. Throws InputError
/// if the figures are about other queues, or show no traffic.
Load measured_load(const Router& router, const Readings& readings);

}  // namespace brokersim::traffic
