#pragma once

#include <compare>
#include <set>
#include <string>
#include <vector>

#include "sim/world/world.hpp"

namespace brokersim {

/// Where one publisher's messages can lead. The reach errs towards too much: every queue may dead-letter, every handler
/// may fail, and a fault may take a binding away, which hands its messages to an alternate exchange or to another
/// binding of a consistent hash. The reach ends at what is not modelled.
struct Reach {
  struct Hop {
    enum class Kind : std::uint8_t { publish, delay, dead_letter, handler_publish, failure_republish, shovel };

    /// `unrouted` stands for the publisher. A handler's publish comes from the queue that it consumes.
    Account from;
    Account to;
    Kind kind;

    auto operator<=>(const Hop&) const = default;  // NOLINT(modernize-use-nullptr): it misreads `<=>`.
  };

  /// One way into a queue.
  struct Target {
    Account account;
    /// The exchanges from the first to the one that the queue is bound to. The list is empty for the default exchange.
    std::vector<std::string> exchanges;
    /// The queue gets the message only once a binding is gone.
    bool is_spare = false;
  };

  /// Where one class of message goes at once when it is sent on.
  struct Route {
    Account from;
    Hop::Kind kind;
    std::size_t message_class;
    /// The exchange that the message is sent to, which need not exist.
    std::string exchange;
    std::string vhost;
    std::vector<Target> targets;
  };

  std::set<Hop> hops;
  /// All the accounts that the hops lead to, the stores of delayed-message exchanges included.
  std::set<Account> accounts;
  /// The routes are listed class by class, the nearest to the publisher first.
  std::vector<Route> routes;
};

/// Gives the reach of each publisher in turn. The world must not have run.
std::vector<Reach> reach_of(World& world);
/// This overload needs no world, so it works at any time. The accounts are those of any world of this scenario.
std::vector<Reach> reach_of(const Scenario& scenario);
/// Adds all that the planned changes will declare and bind to a cluster that is never run, and removes nothing.
void add_planned_routes(Cluster& cluster);

}  // namespace brokersim
