#pragma once

#include <string>
#include <vector>

#include "sim/scenario/broker_spec.hpp"

namespace brokersim {

/// Notes on the settings that do not do on this version what they do on another.
void note_version_surprises(const BrokerSpec& broker, const Topology& topology, std::vector<std::string>& notes);

}  // namespace brokersim
