#pragma once

#include "sim/scenario/traffic/scrape.hpp"

namespace brokersim::traffic {

/// Adds the rates between each node's first and last scrape. `interval` is the time between them in seconds, if the
/// user gave it. Replies of the management API come first, because they can tell that time too.
void read_scrapes(const std::vector<Scrape>& scrapes, std::optional<double> interval, Readings& readings);

}  // namespace brokersim::traffic
