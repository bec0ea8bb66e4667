#pragma once

#include "sim/scenario/traffic/routes.hpp"

namespace brokersim::traffic {

/// What clients publish into one queue, per second.
struct Demand {
  double total = 0;
  /// By the exchange that the messages enter, if that is known.
  std::optional<std::map<std::string, double>> by_exchange;
};

/// Chooses routes and their rates so that each queue of the vhost gets its demand, with as few publishes as will do.
/// What no exchange can bring is sent by the queue's name. A queue without a demand may get anything.
std::vector<Route> routes_for(const Router& router, const std::string& vhost,
                              const std::map<std::string, Demand>& demands,
                              const std::map<Address, double>& exchange_rates);

}  // namespace brokersim::traffic
