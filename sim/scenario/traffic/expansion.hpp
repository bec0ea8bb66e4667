#pragma once

#include "sim/scenario/scenario.hpp"

namespace brokersim::traffic {

/// A source in which `traffic` is replaced by the clients and backlogs that it stands for, as the scenario changes
/// them.
struct Expansion {
  Source source;
  TrafficOrigin origin;
  std::vector<std::string> notes;
};

/// Nothing if the source has no `traffic`. Throws InputError.
std::optional<Expansion> expand(const Source& source);
/// Gives a scenario that was read from the expansion the assumptions and notes of its traffic.
void tell_origin(const Expansion& expansion, Scenario& scenario);
/// The source of the expansion, or else the source as it is.
Source written_out(const Source& source);

}  // namespace brokersim::traffic
