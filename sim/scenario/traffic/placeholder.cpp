#include "sim/scenario/traffic/placeholder.hpp"

#include <fmt/format.h>

#include "core/support/pattern.hpp"
#include "sim/formats/output/text.hpp"

namespace brokersim::traffic {
namespace {

constexpr double per_route_per_second = 1;
/// Well below the limit on a scenario's publishers.
constexpr std::size_t most_routes = 20'000;

bool expires_into_another(const core::Queue* queue) {
  return queue != nullptr && queue->settings().message_ttl != never && queue->settings().dead_letters;
}

void add_placeholder_publisher(Load& load, const Route& route) {
  DocumentNode& publisher = load.add_publisher(route);
  put(publisher, "rate", rate_text(per_route_per_second), Evidence::assumed);
  for (const auto& [key, value] : {std::pair{"size", "1KiB"},
                                   {"persistent", "true"},
                                   {"confirm.strategy", "async"},
                                   {"retry.max_attempts", "5"}}) {
    put(publisher, key, value, Evidence::assumed);
  }
}

/// Every way through the exchanges, and the name of each queue that those miss.
std::vector<Route> placeholder_routes(const Router& router, const std::string& vhost,
                                      const std::set<std::string>& modelled, Load& load) {
  std::vector<Route> routes = router.routes(vhost, false);
  std::erase_if(routes, [&](const Route& route) {
    return std::ranges::none_of(route.queues, [&](const std::string& queue) { return modelled.contains(queue); });
  });
  std::set<std::string> reached;
  const bool are_too_many = routes.size() > most_routes;
  if (are_too_many) {
    load.notes.push_back(
        fmt::format("The vhost '{}' has {} routes, so the placeholder load takes only one to each queue.", vhost,
                    grouped(routes.size())));
  }
  std::erase_if(routes, [&](const Route& route) {
    const std::size_t before = reached.size();
    reached.insert(route.queues.begin(), route.queues.end());
    return are_too_many && reached.size() == before;
  });
  for (const std::string& queue : modelled) {
    if (!reached.contains(queue)) {
      routes.push_back(router.route(vhost, {"", queue}));
    }
  }
  return routes;
}

}  // namespace

bool looks_like_a_delay(const Router& router, const Address& queue) {
  static const Pattern telling_name("(?i)wait|retry|delay|backoff");
  if (!expires_into_another(router.find_queue(queue))) {
    return false;
  }
  return telling_name.found_in(queue.second) ||
         std::ranges::any_of(router.dead_letter_targets(queue), [&](const std::string& next) {
           return !expires_into_another(router.find_queue({queue.first, next})) &&
                  router.dead_letter_targets({queue.first, next}).contains(queue.second);
         });
}

void add_placeholder_consumer(Load& load, const Address& queue, double per_second) {
  constexpr double longest = 0.05;
  DocumentNode& consumer = load.add_consumer(queue);
  put(consumer, "instances", "1", Evidence::assumed);
  put(consumer, "prefetch", "100", Evidence::assumed);
  put(consumer, "ack", "after_handler", Evidence::assumed);
  put(consumer, "handler.time", time_text(std::min(longest, 0.1 / std::max(per_second, 1.0))), Evidence::assumed);
}

Load placeholder_load(const Router& router) {
  Load load;
  load.is_placeholder = true;
  std::map<std::string, std::set<std::string>> modelled;
  std::vector<Address> left_out;
  for (const Topology::Queue& queue : router.topology().queues) {
    if (queue.is_modelled && !queue.declaration.arguments.contains("x-internal-purpose")) {
      modelled[queue.vhost].insert(queue.declaration.queue);
    } else {
      left_out.emplace_back(queue.vhost, queue.declaration.queue);
    }
  }
  for (const auto& [vhost, queues] : modelled) {
    std::map<std::string, double> rates;
    for (const Route& route : placeholder_routes(router, vhost, queues, load)) {
      add_placeholder_publisher(load, route);
      for (const std::string& queue : route.queues) {
        rates[queue] += per_route_per_second;
      }
    }
    std::set<std::string> delays;
    for (const std::string& queue : queues) {
      if (looks_like_a_delay(router, {vhost, queue})) {
        delays.insert(queue);
        for (const std::string& next : router.dead_letter_targets({vhost, queue})) {
          rates[next] += rates[queue];
        }
      }
    }
    for (const std::string& queue : queues) {
      if (!delays.contains(queue) && router.shovel_of({vhost, queue}) == nullptr) {
        add_placeholder_consumer(load, {vhost, queue}, rates[queue]);
      }
    }
  }
  if (!left_out.empty()) {
    load.notes.push_back(
        "The placeholder load has no route of its own to queues that are not modelled: " + some_queues(left_out) + ".");
  }
  load.name_clients();
  return load;
}

}  // namespace brokersim::traffic
