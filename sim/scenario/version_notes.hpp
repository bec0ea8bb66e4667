#pragma once

#include <string>
#include <vector>

#include "sim/scenario/broker_spec.hpp"

namespace brokersim {

/// Adds notes on the settings that behave differently in this version than in others.
void note_version_surprises(const BrokerSpec& broker, const Topology& topology, std::vector<std::string>& notes);

}  // namespace brokersim
