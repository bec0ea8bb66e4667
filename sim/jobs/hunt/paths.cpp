#include "sim/jobs/hunt/paths.hpp"

#include <span>

namespace brokersim::hunt {
namespace {

using Routes = std::span<const Reach::Route>;

class PathFinder {
 public:
  PathFinder(const System& system, std::size_t publisher) : system_(system), publisher_(publisher) {}

  std::vector<Slice> find() {
    const std::vector<Reach::Route>& routes = system_.reach(publisher_).routes;
    for (auto first = routes.begin(); first != routes.end();) {
      const auto last = std::find_if(
          first, routes.end(), [&](const Reach::Route& route) { return route.message_class != first->message_class; });
      follow_class({first, last});
      first = last;
    }
    if (paths_.empty()) {
      paths_.push_back(system_.around({publisher_}, {}));
    }
    return std::move(paths_);
  }

 private:
  void follow_class(Routes routes) {
    std::map<Account, Account> earlier{{unrouted, unrouted}};
    for (const Reach::Route& route : routes) {
      for (const Reach::Target& target : route.targets) {
        if (target.is_spare || !earlier.contains(route.from)) {
          continue;
        }
        earlier.try_emplace(target.account, route.from);
        if (!covered_.contains({route.from, target.account})) {
          std::set<Account> focus{target.account};
          for (Account account = route.from; account != unrouted; account = earlier.at(account)) {
            focus.insert(account);
          }
          add_path(routes, std::move(focus));
        }
      }
    }
  }

  void add_path(Routes routes, std::set<Account> focus) {
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      for (const Reach::Route& route : routes) {
        has_grown |= System::close_under(route, focus);
      }
    }
    for (const Reach::Route& route : routes) {
      const bool is_taken = route.from == unrouted || focus.contains(route.from);
      for (std::size_t index = 0; is_taken && index < route.targets.size(); ++index) {
        if (const Account account = route.targets[index].account; focus.contains(account)) {
          covered_.emplace(route.from, account);
        }
      }
    }
    paths_.push_back(system_.around({publisher_}, std::move(focus)));
  }

  const System& system_;
  std::size_t publisher_;
  std::set<std::pair<Account, Account>> covered_;
  std::vector<Slice> paths_;
};

}  // namespace

std::vector<Slice> paths_of(const System& system) {
  if (!system.scenario().changes.empty() && !system.scenario().publishers.empty()) {
    return {system.whole()};
  }
  std::vector<Slice> paths;
  for (std::size_t publisher = 0; publisher < system.scenario().publishers.size(); ++publisher) {
    std::vector<Slice> own = PathFinder(system, publisher).find();
    std::move(own.begin(), own.end(), std::back_inserter(paths));
  }
  return paths;
}

std::vector<Junction> junctions_of(const System& system, const std::vector<Slice>& paths) {
  const Scenario& scenario = system.scenario();
  std::map<Account, std::set<std::size_t>> by_queue;
  // The paths that use each connection or downstream, by its kind and name.
  std::map<std::pair<std::string_view, std::string>, std::set<std::size_t>> by_thing;
  for (std::size_t path = 0; path < paths.size(); ++path) {
    const auto use = [&](const ClientSpec& client) {
      by_thing[{"connection", system.owner_of_connection(client).name}].insert(path);
    };
    const auto call = [&](const HandlerSpec& handler) { by_thing[{"downstream", handler.downstream}].insert(path); };
    use(scenario.publishers[*paths[path].publishers.begin()]);
    for (const Account account : paths[path].focus) {
      by_queue[account].insert(path);
      for (const std::size_t place : system.consumers_of(account)) {
        const ConsumerSpec& consumer = scenario.consumers[place];
        use(consumer);
        call(consumer.handler);
        std::for_each(consumer.class_handlers.begin(), consumer.class_handlers.end(), call);
      }
    }
  }
  // Calls get in each other's way only where the downstream has a capacity.
  by_thing.erase({"downstream", ""});
  for (const DownstreamSpec& downstream : scenario.downstreams) {
    if (!downstream.capacity) {
      by_thing.erase({"downstream", downstream.name});
    }
  }
  std::map<std::set<std::size_t>, std::set<Account>> shared;
  for (const auto& [account, users] : by_queue) {
    shared[users].insert(account);
  }
  for (const auto& [thing, users] : by_thing) {
    shared.try_emplace(users);
  }
  std::vector<Junction> junctions;
  for (const auto& [users, queues] : shared) {
    if (users.size() > 1) {
      junctions.push_back({users, queues});
    }
  }
  return junctions;
}

Slice slice_of(const System& system, const std::vector<Slice>& paths, const Junction& junction) {
  Slice all;
  for (const std::size_t path : junction.paths) {
    all.publishers.insert(paths[path].publishers.begin(), paths[path].publishers.end());
    all.focus.insert(paths[path].focus.begin(), paths[path].focus.end());
  }
  return system.around(std::move(all.publishers), std::move(all.focus));
}

}  // namespace brokersim::hunt
